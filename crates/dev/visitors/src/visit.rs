//! A visitor pursues their aims, step by step.

use std::collections::BTreeMap;
use std::fmt;

use anyhow::{Context, Result, ensure};
use rand::seq::IndexedRandom;
use regex::Regex;
use suite_cli::counted;
use url::{Host, Url};

use crate::browser::Browser;
use crate::fill::fill;
use crate::form::Form;
use crate::model::{Choices, Facts, Model, Role, Step};
use crate::page::{Link, Page, resolve};
use crate::text::Typist;

/// The chance of trying again when a form comes back after a mistake.
const TRIES_AGAIN: f64 = 0.8;

/// What the visitors did. An aim that is seldom reached has a step that fits no page.
#[derive(Debug, Default)]
pub struct Summary {
    pub sessions: u32,
    pub requests: u64,
    /// How often each aim was reached, and how often tried.
    pub aims: BTreeMap<String, (u32, u32)>,
}

/// What visitors have left for later ones, by topic, the oldest first.
type Notes = BTreeMap<String, Vec<Facts>>;

struct Visitor<'a> {
    model: &'a Model,
    site: &'a Url,
    browser: Browser<'a>,
    typist: Typist<'a>,
    notes: &'a mut Notes,
}

impl Model {
    /// Sends visitors one after the other. The same seed and pages give the same visits.
    pub fn visit(&self, target: &str, sessions: u32, seed: u64) -> Result<Summary> {
        let site = Url::parse(target).with_context(|| format!("`{target}` is not a URL"))?;
        let is_loopback = matches!(site.host(), Some(Host::Ipv4(address)) if address.is_loopback());
        ensure!(
            is_loopback,
            "visitors only go to loopback, such as http://127.0.0.1:8080"
        );
        let mut summary = Summary {
            sessions,
            ..Summary::default()
        };
        let mut notes = Notes::new();
        for number in 0..sessions {
            let mut visitor = Visitor {
                model: self,
                site: &site,
                browser: Browser::new(number, self.embedded.as_deref())?,
                typist: Typist::new(seed, number, &self.lists),
                notes: &mut notes,
            };
            visitor
                .visit(&mut summary)
                .with_context(|| format!("visitor {number}"))?;
            summary.requests += u64::from(visitor.browser.requests);
        }
        Ok(summary)
    }
}

impl Visitor<'_> {
    fn visit(&mut self, summary: &mut Summary) -> Result<()> {
        let model = self.model;
        let weight = |role: &Role| match &role.recall {
            Some(topic) if !self.notes.contains_key(topic) => 0.0,
            _ => role.weight,
        };
        let role = model
            .roles
            .choose_weighted(&mut self.typist.random, weight)
            .context("there is no role to take")?;
        if let Some(topic) = &role.recall {
            self.recall(topic);
        }
        if let Some(account) = self.typist.pick(&role.accounts) {
            self.typist.learn(account);
        }
        let weighted = Vec::from_iter(&role.aims);
        let mut aims = Vec::from_iter(&role.first);
        for _ in 0..self.typist.between(role.count) {
            aims.push(
                weighted
                    .choose_weighted(&mut self.typist.random, |(_, weight)| **weight)?
                    .0,
            );
        }
        aims.extend(&role.last);

        self.open(role.start.as_ref().unwrap_or(&model.start))?;
        for aim in aims {
            if self.typist.happens(model.wander) {
                self.browse(1)?;
            }
            let is_reached = self.pursue(&model.aims[aim])?;
            let (reached, tried) = summary.aims.entry(aim.clone()).or_default();
            *reached += u32::from(is_reached);
            *tried += 1;
        }
        Ok(())
    }

    /// Gives up at the first step that no page offers.
    fn pursue(&mut self, steps: &[Step]) -> Result<bool> {
        for step in steps {
            if self.typist.happens(step.chance) && !self.take(step)? {
                return Ok(false);
            }
        }
        Ok(true)
    }

    fn take(&mut self, step: &Step) -> Result<bool> {
        if let Some(targets) = &step.open {
            self.open(targets)?;
        } else if let Some(range) = step.browse {
            let links = self.typist.between(range);
            self.browse(links)?;
        } else if let Some(wanted) = &step.follow {
            return self.follow(&|link| wanted.is_match(&link.label));
        } else if let Some(wanted) = &step.submit {
            return self.submit(wanted, step);
        } else if let Some(wanted) = &step.expect {
            return Ok(self.expect(wanted));
        } else if let Some(facts) = &step.decide {
            self.typist.learn(facts);
        } else if let Some(topic) = &step.leave {
            self.leave(topic, &step.note);
        } else if let Some(topic) = &step.recall {
            return Ok(self.recall(topic));
        }
        Ok(true)
    }

    fn expect(&mut self, wanted: &Regex) -> bool {
        let label = self.browser.history.last().map(Page::label);
        let Some(groups) = label.as_ref().and_then(|label| wanted.captures(label)) else {
            return false;
        };
        let names = wanted.capture_names().flatten();
        let facts =
            names.filter_map(|name| Some((name.into(), groups.name(name)?.as_str().into())));
        self.typist.facts.extend(facts);
        true
    }

    fn leave(&mut self, topic: &str, note: &Facts) {
        let topic = self.typist.fill_in(topic);
        let write = |(name, text): (&String, &String)| (name.clone(), self.typist.fill_in(text));
        let note = note.iter().map(write).collect();
        self.notes.entry(topic).or_default().push(note);
    }

    /// The pick is by place, so ids that differ from run to run do not change it.
    fn recall(&mut self, topic: &str) -> bool {
        let notes = self.notes.get(&self.typist.fill_in(topic));
        let Some(note) = notes.and_then(|notes| self.typist.pick(notes)) else {
            return false;
        };
        self.typist.facts.extend(note.clone());
        true
    }

    fn open(&mut self, targets: &Choices) -> Result<()> {
        let target = self.typist.write(targets.all(), "");
        self.browser.open(
            resolve(self.site, &target)
                .with_context(|| format!("`{target}` is not on the site"))?,
        )
    }

    fn browse(&mut self, links: u32) -> Result<()> {
        let avoid = self.model.avoid.as_ref();
        for _ in 0..links {
            self.follow(&|link| avoid.is_none_or(|avoid| !avoid.is_match(&link.label)))?;
        }
        Ok(())
    }

    fn follow(&mut self, is_wanted: &dyn Fn(&Link) -> bool) -> Result<bool> {
        let Some(link) = self.find(|page| &page.links, is_wanted) else {
            return Ok(false);
        };
        self.browser.open(link.url).map(|()| true)
    }

    fn submit(&mut self, wanted: &Regex, step: &Step) -> Result<bool> {
        let is_wanted = |form: &Form| wanted.is_match(&form.label);
        let mut slips = self.typist.happens(self.model.mistakes);
        loop {
            let Some(mut form) = self.find(|page| &page.forms, &is_wanted) else {
                return Ok(false);
            };
            let Some(entries) = fill(&form, step, self.model, slips, &mut self.typist) else {
                return Ok(false);
            };
            if let Some(path) = &step.to {
                form.action.set_path(&self.typist.fill_in(path));
            }
            self.browser.submit(&form, &entries)?;
            let came_back = self
                .browser
                .history
                .last()
                .is_some_and(|page| page.forms.iter().any(is_wanted));
            if !(slips && came_back && self.typist.happens(TRIES_AGAIN)) {
                return Ok(true);
            }
            slips = false;
        }
    }

    /// Picks from the latest page that has a match, as with the back button or another frame.
    fn find<T: Clone>(
        &mut self,
        items: impl Fn(&Page) -> &Vec<T>,
        is_wanted: &dyn Fn(&T) -> bool,
    ) -> Option<T> {
        self.browser.history.iter().rev().find_map(|page| {
            let matches: Vec<_> = items(page).iter().filter(|item| is_wanted(item)).collect();
            self.typist.pick(&matches).map(|item| (*item).clone())
        })
    }
}

impl fmt::Display for Summary {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let aims = self
            .aims
            .iter()
            .map(|(aim, (reached, tried))| format!("{aim} {reached}/{tried}"));
        write!(
            f,
            "{} made {}; aims reached: {}",
            counted(self.sessions.into(), "generated visitor"),
            counted(self.requests, "request"),
            aims.collect::<Vec<_>>().join(", ")
        )
    }
}
