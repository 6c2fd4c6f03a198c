//! The picture in Graphviz's language, for those who want to restyle it.

use askama::Template;

use crate::diagram::Picture;
use crate::label::{Labels, Name};

#[derive(Template)]
#[template(path = "lattice.dot", escape = "html")]
struct Graph {
    caption: String,
    nodes: Vec<DotNode>,
    layers: Vec<Layer>,
}

struct DotNode {
    above: Vec<Name>,
    below: Vec<Name>,
    /// Shown beside the node, where only the most frequent concepts are drawn.
    share: Option<String>,
    chosen: bool,
    description: Vec<String>,
    upper: Vec<usize>,
}

struct Layer {
    level: Option<usize>,
    nodes: Vec<usize>,
}

/// Graphviz expands `\N` and its like, even in HTML labels.
fn literal(text: &str) -> String {
    text.replace('\\', r"\\")
}

fn literal_lines(mut lines: Vec<Name>) -> Vec<Name> {
    for line in &mut lines {
        line.text = literal(&line.text);
    }
    lines
}

pub(crate) fn render(picture: &Picture) -> String {
    let nodes = picture.nodes.iter().map(|node| {
        let Labels { above, below } = Labels::of(node, picture);
        DotNode {
            above: literal_lines(above),
            below: literal_lines(below),
            share: (!picture.whole).then(|| picture.share(node)),
            chosen: node.is_chosen(),
            description: picture.describe(node).lines().map(literal).collect(),
            upper: node.upper.clone(),
        }
    });
    let layers = (0..picture.layers()).map(|layer| Layer {
        level: picture.level(layer),
        nodes: (0..picture.nodes.len())
            .filter(|&node| picture.nodes[node].layer == layer)
            .collect(),
    });
    let graph = Graph {
        caption: picture.caption(),
        nodes: nodes.collect(),
        layers: layers.collect(),
    };
    graph.to_string() + "\n"
}
