//! The order of sessions.

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, clap::ValueEnum)]
pub enum Order {
    /// As the sessions were recorded
    #[default]
    Recorded,
    /// As the file has them
    Suite,
}

/// `first` in their order, each after all that it needs. Of those that need each other, the one
/// that was reached first comes last. All numbers are below `count`.
pub fn needed_first<I: Iterator<Item = usize>>(
    first: impl IntoIterator<Item = usize>,
    count: usize,
    needs: impl Fn(usize) -> I,
) -> Vec<usize> {
    let mut is_reached = vec![false; count];
    let (mut order, mut path) = (Vec::with_capacity(count), Vec::new());
    for start in first {
        let mut next = Some(start);
        loop {
            match next {
                Some(number) if !std::mem::replace(&mut is_reached[number], true) => {
                    path.push((number, needs(number)))
                }
                Some(_) => {}
                None => order.extend(path.pop().map(|(number, _)| number)),
            }
            let Some((_, rest)) = path.last_mut() else {
                break;
            };
            next = rest.next();
        }
    }
    order
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn needs_come_first_and_a_circle_ends() {
        let needs = [vec![3], vec![], vec![1, 0], vec![0, 4], vec![]];
        assert_eq!(
            needed_first([2, 4], 5, |at| needs[at].iter().copied()),
            [1, 4, 3, 0, 2]
        );
    }

    #[test]
    fn a_long_chain_needs_no_stack() {
        let order = needed_first([999_999], 1_000_000, |at| at.checked_sub(1).into_iter());
        assert!(order.into_iter().eq(0..1_000_000));
    }
}
