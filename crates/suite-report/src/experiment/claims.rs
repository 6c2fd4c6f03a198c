//! The claims of the paper's section 7.6, each with a test that our figures pass or fail.

use suite_records::matrix::Group;

use super::measures::Sample;
use super::results::{Results, Way};
use super::table::Table;
use super::tables::{share_of_original, space_saved, verdict};

/// Whether a claim holds, and the figures that decide it.
type Finding = (bool, String);

/// A subject's results, with the paper's heuristics from 1-lim to 1-per: three at least.
struct Evidence<'a> {
    results: &'a Results,
    ways: Vec<&'a Way>,
}

/// The section, the claim, what counts as holding, and that test.
type Claim = (
    &'static str,
    &'static str,
    &'static str,
    fn(&Evidence) -> Finding,
);

#[rustfmt::skip]
const CLAIMS: [Claim; 15] = [
    ("7.6.1", "Suites grow with k, from 1-lim to 1-per", "no k is smaller than the one before", suites_grow),
    ("7.6.2", "Larger suites lose fewer statements", "1-per loses fewer than 1-lim, and no k more than the one before", |evidence| falls(evidence, |way| &way.statements_lost)),
    ("7.6.2", "2-lim loses far fewer statements than 1-lim", "a third fewer; the paper has 41% and 42%", two_beats_one),
    ("7.6.2", "The loss of statements levels off", "the upper half of the ks gains under a tenth of 1-lim's loss", |evidence| levels_off(evidence, |way| &way.statements_lost)),
    ("7.6.2", "Sessions that alone cover a statement lie low in the lattice", "their mean level is below that of all sessions", sole_coverers_lie_low),
    ("7.6.2", "No reduced suite covers every statement", "the least loss of any seed is above 0", none_is_complete),
    ("7.6.3", "Larger suites lose fewer faults", "1-per loses fewer than 1-lim, and no k more than the one before", |evidence| falls(evidence, |way| &way.faults_lost)),
    ("7.6.3", "The loss of faults levels off", "the upper half of the ks gains under a tenth of 1-lim's loss", |evidence| levels_off(evidence, |way| &way.faults_lost)),
    ("7.6.3", "The pick within a node matters little for faults", "seeds differ by 3 faults at most", picks_matter_little),
    ("7.6.4", "Keeping only the 1-lim suite saves much space", "82% or more", |evidence| { let saved = space_saved(evidence.results); (saved >= 82.0, format!("{saved:.1}%")) }),
    ("7.6.4", "Incremental and batch analysis give one suite", "a store fed in 7 parts writes the same bytes", |evidence| (evidence.results.relation.store_equals_batch, String::new())),
    ("7.6.5", "1-per is as effective as the original suite", "it loses under 1% of statements and 5% of faults", one_per_node_is_enough),
    ("7.6.5", "2-lim is only slightly larger than 1-lim", "by 5% of the original suite at most", two_is_slightly_larger),
    ("7.6.5", "The other two level rules are about as effective", "at k = 2 to 4, within 1% of statements and 5% of faults", rules_are_alike),
    ("7.6.5", "Larger clusters make results vary more", "of 1-lim and 1-per, the one with larger clusters has the larger σ of statements", clusters_add_variation),
];

pub(super) fn table(subjects: &[Results]) -> Table {
    let names = subjects.iter().map(|results| results.subject.name.as_str());
    let mut table = Table::new(["Section", "Claim", "Holds if"].into_iter().chain(names));
    let of_paper = |results| Evidence {
        results,
        ways: Results::ways(results, Group::Paper).collect(),
    };
    let evidence: Vec<_> = subjects
        .iter()
        .map(of_paper)
        .filter(|evidence| evidence.ways.len() >= 3)
        .collect();
    for (section, claim, criterion, test) in CLAIMS {
        let findings = evidence
            .iter()
            .map(test)
            .map(|(holds, figures)| match figures.is_empty() {
                true => verdict(holds),
                false => format!("{} ({figures})", verdict(holds)),
            });
        table.push(
            [section, claim, criterion]
                .map(str::to_owned)
                .into_iter()
                .chain(findings),
        );
    }
    table
}

impl Evidence<'_> {
    fn means(&self, of: fn(&Way) -> &Sample) -> Vec<f64> {
        self.ways.iter().map(|way| of(way).mean()).collect()
    }

    fn one_per_node(&self) -> &Way {
        self.ways[self.ways.len() - 1]
    }

    /// Statements and faults as percentages of the original suite's.
    fn shares(&self, statements: f64, faults: f64) -> Finding {
        let all = self.results.all_tests();
        let statements = 100.0 * statements / self.results.covered(&all).max(1) as f64;
        let faults = 100.0 * faults / self.results.detected(&all).len().max(1) as f64;
        (
            statements < 1.0 && faults < 5.0,
            format!("{statements:.1}%, {faults:.1}%"),
        )
    }
}

fn suites_grow(evidence: &Evidence) -> Finding {
    let sizes = evidence.means(|way| &way.sessions);
    (
        sizes.is_sorted(),
        format!("{:.0} to {:.0}", sizes[0], sizes[sizes.len() - 1]),
    )
}

fn falls(evidence: &Evidence, of: fn(&Way) -> &Sample) -> Finding {
    let losses = evidence.means(of);
    let (first, last) = (losses[0], losses[losses.len() - 1]);
    (
        last < first && losses.is_sorted_by(|earlier, later| later <= earlier),
        format!("{first:.1} to {last:.1}"),
    )
}

fn two_beats_one(evidence: &Evidence) -> Finding {
    let losses = evidence.means(|way| &way.statements_lost);
    let fewer = if losses[0] > 0.0 {
        100.0 * (1.0 - losses[1] / losses[0])
    } else {
        0.0
    };
    (fewer >= 100.0 / 3.0, format!("{fewer:.0}%"))
}

fn levels_off(evidence: &Evidence, of: fn(&Way) -> &Sample) -> Finding {
    let losses = evidence.means(of);
    let middle = losses.len() / 2;
    let gain = losses[middle] - losses[losses.len() - 1];
    (
        gain <= losses[0] / 10.0,
        format!("{gain:.1} after {}", evidence.ways[middle].name),
    )
}

fn sole_coverers_lie_low(Evidence { results, .. }: &Evidence) -> Finding {
    let mut coverers = vec![0; results.statements.groups.len()];
    results
        .tests
        .iter()
        .flat_map(|test| &test.statements)
        .for_each(|group| coverers[*group as usize] += 1);
    let mean_level = |only_sole: bool| {
        let tests = results.tests.iter().zip(&results.relation.nodes);
        let tests = tests.filter(|(test, _)| {
            !only_sole
                || test
                    .statements
                    .iter()
                    .any(|group| coverers[*group as usize] == 1)
        });
        Sample::new(tests.filter_map(|(_, node)| Some(f64::from(node.as_ref()?.level)))).mean()
    };
    let (sole, all) = (mean_level(true), mean_level(false));
    (sole < all, format!("{sole:.1} against {all:.1}"))
}

fn none_is_complete(evidence: &Evidence) -> Finding {
    let least = Sample::new(
        evidence
            .ways
            .iter()
            .map(|way| way.statements_lost.quantile(0.0)),
    )
    .quantile(0.0);
    (least > 0.0, least.to_string())
}

fn picks_matter_little(evidence: &Evidence) -> Finding {
    let ranges = evidence
        .ways
        .iter()
        .map(|way| way.faults_lost.quantile(1.0) - way.faults_lost.quantile(0.0));
    let widest = ranges.fold(0.0, f64::max);
    (widest <= 3.0, widest.to_string())
}

fn one_per_node_is_enough(evidence: &Evidence) -> Finding {
    let way = evidence.one_per_node();
    evidence.shares(way.statements_lost.mean(), way.faults_lost.mean())
}

fn two_is_slightly_larger(Evidence { results, ways }: &Evidence) -> Finding {
    let more = share_of_original(results, ways[1]) - share_of_original(results, ways[0]);
    (more <= 5.0, format!("{more:.1}%"))
}

fn rules_are_alike(evidence: &Evidence) -> Finding {
    let widest = |of: fn(&Way) -> &Sample| {
        let gap = |other: &Way| {
            let highest = evidence.results.way(other.name.split(' ').next()?)?;
            Some((of(other).mean() - of(highest).mean()).abs())
        };
        evidence
            .results
            .ways(Group::LevelRules)
            .filter_map(gap)
            .fold(0.0, f64::max)
    };
    evidence.shares(
        widest(|way| &way.statements_lost),
        widest(|way| &way.faults_lost),
    )
}

fn clusters_add_variation(evidence: &Evidence) -> Finding {
    let [low, all] = [evidence.ways[0], evidence.one_per_node()]
        .map(|way| (way.cluster.mean(), way.statements_lost.deviation()));
    let figures = format!(
        "clusters {:.1} and {:.1}, σ {:.1} and {:.1}",
        low.0, all.0, low.1, all.1
    );
    ((all.0 - low.0) * (all.1 - low.1) > 0.0, figures)
}
