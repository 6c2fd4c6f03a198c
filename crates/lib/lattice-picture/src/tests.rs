use crate::diagram::Node;
use crate::{Objects, Options, Picture};

/// The paper's Fig. 1.
fn transport() -> Objects {
    let mut objects = Objects::default();
    objects.add("airplane", ["wheels", "over80mph", "passengers", "engine"]);
    objects.add("boat", ["over80mph", "passengers", "engine"]);
    objects.add("rollerskates", ["wheels", "wear"]);
    objects.add("unicycle", ["wheels"]);
    objects
}

fn labels(picture: &Picture) -> Vec<String> {
    let label = |node: &Node| {
        let objects: Vec<&str> = node.objects.iter().map(|name| name.text.as_str()).collect();
        let mark = if node.is_chosen() { "*" } else { "" };
        format!(
            "{} {}/{}{mark}",
            node.layer,
            node.attributes.join(","),
            objects.join(",")
        )
    };
    picture.nodes.iter().map(label).collect()
}

#[test]
fn labels_are_sparse_and_nodes_stand_on_their_levels() {
    let picture = Picture::new(&transport(), |name| name == "airplane", &Options::default());
    let expected = [
        "0 /",
        "1 wheels/unicycle",
        "1 over80mph,passengers,engine/boat",
        "2 wear/rollerskates",
        "2 /airplane*",
        "3 /",
    ];
    assert_eq!(labels(&picture), expected);
    assert_eq!(
        picture.describe(&picture.nodes[3]),
        "Level 1: 1 object at or below (25%), 0 chosen\n\n1 object here:\n  rollerskates\n\n2 attributes:\n  wear\n  wheels"
    );
}

#[test]
fn a_part_says_that_it_is_one() {
    let limited = |concepts| {
        let options = Options {
            concepts: Some(concepts),
            ..Options::default()
        };
        Picture::new(&transport(), |_| false, &options)
    };
    assert!(
        limited(6)
            .caption()
            .starts_with("The whole lattice: 6 concepts")
    );
    assert!(
        limited(5)
            .svg()
            .contains("Only the 5 most frequent concepts")
    );
    assert!(
        limited(5)
            .dot()
            .contains("Only the 5 most frequent concepts")
    );
    assert!(!limited(5).svg().contains(">level "));
}

#[test]
fn a_chosen_object_is_named_however_late_it_comes() {
    let mut objects = Objects::default();
    (0..100).for_each(|number| objects.add(&format!("s{number}"), ["a"]));
    let svg = Picture::new(&objects, |name| name == "s99", &Options::default()).svg();
    assert!(svg.contains(">s99</text>") && svg.contains(">+99 more</text>"));
}

#[test]
fn names_stay_text() {
    let mut objects = Objects::default();
    objects.add("<b>\"\\N\0", ["</svg>&"]);
    let picture = Picture::new(&objects, |_| false, &Options::default());
    assert!(
        picture
            .svg()
            .contains(">&#60;b&#62;&#34;\\N\u{fffd}</text>")
    );
    assert!(
        picture
            .dot()
            .contains(">&#60;b&#62;&#34;\\\\N\u{fffd}</td>")
    );
    assert_eq!(picture.svg().matches("</svg>").count(), 1);
}

#[test]
fn an_empty_context_is_one_node() {
    let picture = Picture::new(&Objects::default(), |_| false, &Options::default());
    assert_eq!(picture.svg().matches("class=\"node\"").count(), 1);
}

#[test]
fn a_wide_lattice_is_cut_where_a_layer_is_full() {
    let mut objects = Objects::default();
    (0..100).for_each(|number| objects.add("s", [number.to_string()]));
    let caption = Picture::new(&objects, |_| false, &Options::default()).caption();
    assert!(caption.starts_with("Only the 11 most frequent concepts"));
}
