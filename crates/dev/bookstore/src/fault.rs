/// A fault to plant. Only `Login` changes a status code.
#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub enum Fault {
    /// The home page shows another price for the book of the month
    Price,
    /// The footer of every page gives the wrong return period
    Template,
    /// A book's page links to the wrong shelf
    Link,
    /// An order's total leaves the shipping out
    Logic,
    /// A login is accepted and then forgotten
    Login,
}
