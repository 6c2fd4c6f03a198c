//! What is drawn, whatever the format: the concepts, their labels and their order.

use std::collections::HashMap;

use concept_analysis::{LevelRule, Sets, levels};
use suite_cli::{counted, grouped};

use crate::frequent::{self, Concept};
use crate::label::{self, Name};
use crate::{Objects, dot, svg};

/// The most concepts that a picture can be asked to hold.
pub const MAX_CONCEPTS: usize = 500;

/// By default a lattice is drawn whole up to this size,
const READABLE_LATTICE: usize = 70;
/// and a larger one by this many concepts, or as many as leave no layer wider than this.
const READABLE_TOP: usize = 30;
const READABLE_LAYER: usize = 10;

/// The objects that are named for one concept.
const NAMED_OBJECTS: usize = 12;
/// The attributes that are named in a concept's description.
const NAMED_ATTRIBUTES: usize = 24;

#[derive(Clone, Copy, Debug)]
pub struct Options {
    /// How many concepts to draw at most, up to [`MAX_CONCEPTS`]. The default is what stays readable.
    pub concepts: Option<usize>,
    /// What one object is called.
    pub object: &'static str,
    /// What one attribute is called.
    pub attribute: &'static str,
}

impl Default for Options {
    fn default() -> Self {
        Self {
            concepts: None,
            object: "object",
            attribute: "attribute",
        }
    }
}

#[derive(Default)]
pub(crate) struct Node {
    /// The line of the picture, from the top.
    pub layer: usize,
    pub upper: Vec<usize>,
    /// The objects at or below the node.
    pub support: u64,
    /// Those of them that are chosen.
    chosen_support: u64,
    /// The attributes that label the node.
    pub attributes: Vec<String>,
    /// The first few of the attributes from above, and the number of all attributes.
    inherited: Vec<String>,
    intent_size: usize,
    /// The first few of the objects that label the node, chosen ones first, and their number.
    pub objects: Vec<Name>,
    pub object_count: u64,
}

impl Node {
    pub(crate) fn is_chosen(&self) -> bool {
        self.objects.first().is_some_and(|name| name.chosen)
    }

    fn add_object(&mut self, name: &str, chosen: bool) {
        self.object_count += 1;
        let place = if chosen {
            self.objects.partition_point(|other| other.chosen)
        } else {
            self.objects.len()
        };
        if place < NAMED_OBJECTS {
            self.objects.insert(
                place,
                Name {
                    text: name.to_owned(),
                    chosen,
                },
            );
            self.objects.truncate(NAMED_OBJECTS);
        }
    }
}

/// A lattice, or the most frequent concepts of one, ready to be written.
pub struct Picture {
    /// The top comes first, and every node after those above it.
    pub(crate) nodes: Vec<Node>,
    pub(crate) whole: bool,
    pub(crate) options: Options,
}

impl Picture {
    /// `is_chosen` tells by its name whether an object is marked.
    pub fn new(objects: &Objects, is_chosen: impl Fn(&str) -> bool, options: &Options) -> Self {
        let asked = options.concepts.map(|asked| asked.clamp(1, MAX_CONCEPTS));
        let limit = asked.unwrap_or(READABLE_LATTICE);
        let mut concepts = frequent::most_frequent(objects, limit + 1);
        let whole = concepts.len() <= limit;
        let mut upper = frequent::upper_covers(&concepts);
        if !whole {
            upper.truncate(asked.unwrap_or_else(|| readable_top(&layers_by_depth(&upper))));
            concepts.truncate(upper.len());
        }
        let layers = if whole {
            layers_by_level(&concepts, &upper)
        } else {
            layers_by_depth(&upper)
        };
        let mut nodes: Vec<Node> = (upper.into_iter().zip(layers).zip(&concepts))
            .map(|((upper, layer), concept)| Node {
                layer,
                upper,
                support: concept.support,
                ..Node::default()
            })
            .collect();
        label_attributes(&mut nodes, &concepts, objects);
        label_objects(&mut nodes, &concepts, objects, is_chosen);
        Self {
            nodes,
            whole,
            options: *options,
        }
    }

    /// A standalone SVG image that can also stand inside an HTML page.
    pub fn svg(&self) -> String {
        svg::render(self)
    }

    /// Input for Graphviz's `dot`.
    pub fn dot(&self) -> String {
        dot::render(self)
    }

    /// Says what is drawn, and what is not.
    pub fn caption(&self) -> String {
        let Options { object, .. } = self.options;
        let objects = counted(self.nodes[0].support, object);
        let concepts = self.nodes.len() as u64;
        let mut caption = if self.whole {
            format!(
                "The whole lattice: {} of {objects}.",
                counted(concepts, "concept")
            )
        } else {
            format!(
                "Only the {} of a larger lattice, each with its share of {objects}.",
                counted(concepts, "most frequent concept"),
            )
        };
        if self.nodes.iter().any(Node::is_chosen) {
            caption += &format!(" A filled node holds a chosen {object}.");
        }
        caption
    }

    pub(crate) fn layers(&self) -> usize {
        self.nodes
            .iter()
            .map(|node| node.layer + 1)
            .max()
            .unwrap_or(0)
    }

    /// A level counts from the bottom, which only a whole lattice shows.
    pub(crate) fn level(&self, layer: usize) -> Option<usize> {
        self.whole.then(|| self.layers() - 1 - layer)
    }

    pub(crate) fn share(&self, node: &Node) -> String {
        match 100.0 * node.support as f64 / self.nodes[0].support.max(1) as f64 {
            0.0 => "0%".to_owned(),
            ..0.1 => "<.1%".to_owned(),
            percent @ ..9.95 => format!("{percent:.1}%"),
            99.0..100.0 => "99%".to_owned(),
            percent => format!("{percent:.0}%"),
        }
    }

    /// What hovering over a node shows.
    pub(crate) fn describe(&self, node: &Node) -> String {
        let Options {
            object, attribute, ..
        } = self.options;
        let mut text = self
            .level(node.layer)
            .map_or(String::new(), |level| format!("Level {level}: "));
        text += &format!(
            "{} at or below ({})",
            counted(node.support, object),
            self.share(node)
        );
        if self.nodes[0].chosen_support > 0 {
            text += &format!(", {} chosen", grouped(node.chosen_support));
        }
        let objects = node.objects.iter().map(|name| {
            let mark = if name.chosen { " (chosen)" } else { "" };
            label::described(&name.text) + mark
        });
        list(
            &mut text,
            &format!("{} here", counted(node.object_count, object)),
            objects,
            node.object_count,
        );
        let attributes = node
            .attributes
            .iter()
            .chain(&node.inherited)
            .take(NAMED_ATTRIBUTES);
        let total = node.intent_size as u64;
        list(
            &mut text,
            &counted(total, attribute),
            attributes.map(|name| label::described(name)),
            total,
        );
        text
    }
}

fn list(text: &mut String, heading: &str, names: impl Iterator<Item = String>, total: u64) {
    if total == 0 {
        return;
    }
    *text += &format!("\n\n{heading}:");
    let mut left = total;
    for name in names {
        *text += &format!("\n  {name}");
        left -= 1;
    }
    if left > 0 {
        *text += &format!("\n  and {} more", grouped(left));
    }
}

fn layers_by_level(concepts: &[Concept], upper: &[Vec<usize>]) -> Vec<usize> {
    let upper: Sets = upper
        .iter()
        .map(|covers| covers.iter().map(|&cover| cover as u32))
        .collect();
    let intent_size = |concept: u32| concepts[concept as usize].intent.len();
    let levels = levels(
        &upper.transposed(concepts.len()),
        intent_size,
        LevelRule::Highest,
    )
    .expect("a concept has more attributes than those above it");
    levels
        .iter()
        .map(|level| (levels[0] - level) as usize)
        .collect()
}

fn layers_by_depth(upper: &[Vec<usize>]) -> Vec<usize> {
    let mut layers = Vec::new();
    for covers in upper {
        layers.push(
            covers
                .iter()
                .map(|&cover| layers[cover] + 1)
                .max()
                .unwrap_or(0),
        );
    }
    layers
}

/// How many of the first concepts, on these layers, make a picture that fits a page.
fn readable_top(layers: &[usize]) -> usize {
    let mut widths = [0; READABLE_TOP];
    let fits = |&&layer: &&usize| {
        widths[layer] += 1;
        widths[layer] <= READABLE_LAYER
    };
    layers.iter().take(READABLE_TOP).take_while(fits).count()
}

/// The first concept that has an attribute is the most general one.
fn label_attributes(nodes: &mut [Node], concepts: &[Concept], objects: &Objects) {
    let names = objects.attributes();
    let mut placed = vec![false; names.len()];
    for (node, concept) in nodes.iter_mut().zip(concepts) {
        node.intent_size = concept.intent.len();
        for &attribute in &concept.intent {
            if !std::mem::replace(&mut placed[attribute as usize], true) {
                node.attributes.push(names[attribute].to_owned());
            } else if node.inherited.len() < NAMED_ATTRIBUTES {
                node.inherited.push(names[attribute].to_owned());
            }
        }
    }
}

fn label_objects(
    nodes: &mut [Node],
    concepts: &[Concept],
    objects: &Objects,
    is_chosen: impl Fn(&str) -> bool,
) {
    let by_intent: HashMap<&[u32], usize> = concepts
        .iter()
        .map(|concept| &concept.intent[..])
        .zip(0..)
        .collect();
    let node_of_row: Vec<Option<u32>> = objects
        .rows()
        .iter()
        .map(|row| by_intent.get(row).map(|&node| node as u32))
        .collect();
    for (name, row) in objects.iter() {
        let chosen = is_chosen(name);
        if let Some(node) = node_of_row[row as usize] {
            nodes[node as usize].add_object(name, chosen);
        }
        if chosen {
            for (node, concept) in nodes.iter_mut().zip(concepts) {
                node.chosen_support += u64::from(concept.is_within(&objects.rows()[row]));
            }
        }
    }
}
