/// How much of a response is read. Each level finds all that the one before it does, and costs more.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Focus {
    #[default]
    Headers,
    /// Of HTML, only the inputs. Any other body is read whole.
    Inputs,
    /// The meta tags too.
    Tags,
    /// All but the ids in the paths of links, which most pages are full of.
    Names,
    Whole,
}

impl Focus {
    /// The least that finds the values of a place.
    pub(crate) fn of_place(place: &str) -> Self {
        match place.split(':').next().unwrap_or_default() {
            "target" | "location" | "fragment" | "header" | "cookie" => Self::Headers,
            "input" | "field" | "name" | "json" | "xml" | "body" => Self::Inputs,
            "meta" => Self::Tags,
            "link" if place.contains(">path:") => Self::Whole,
            _ => Self::Names,
        }
    }
}
