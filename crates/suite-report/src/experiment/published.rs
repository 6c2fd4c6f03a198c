//! The figures that Sampath, Sprenkle, Gibson, Pollock and Greenwald published (IEEE TSE, 2007).

/// A column of Table 1, and a row of Table 2.
pub(super) struct Size {
    pub name: String,
    /// Classes, methods, conditions and lines.
    pub code: [Option<u64>; 4],
    pub faults: u64,
    pub sessions: u64,
    pub requests: u64,
    pub attributes: u64,
    pub longest_session: u64,
    pub most_attributes: u64,
    pub mean_attributes: f64,
    pub concepts: u64,
    /// Of the original and of the 1-limited suite.
    pub kilobytes: [f64; 2],
}

pub(super) fn sizes() -> [Size; 3] {
    let size = |name: &str, code: [u64; 4], counts: [u64; 7], mean_attributes, kilobytes| {
        let [
            faults,
            sessions,
            requests,
            attributes,
            longest_session,
            most_attributes,
            concepts,
        ] = counts;
        Size {
            name: format!("{name} (paper)"),
            code: code.map(Some),
            faults,
            sessions,
            requests,
            attributes,
            longest_session,
            most_attributes,
            mean_attributes,
            concepts,
            kilobytes,
        }
    };
    [
        size(
            "Book",
            [11, 319, 1720, 7615],
            [40, 125, 3640, 10, 160, 10, 72],
            6.9,
            [1100.0, 65.0],
        ),
        size(
            "CPM",
            [75, 173, 1260, 9401],
            [135, 890, 12352, 69, 585, 40, 2695],
            6.7,
            [1500.0, 268.0],
        ),
        size(
            "MASPLAS",
            [9, 22, 108, 999],
            [29, 169, 1107, 24, 69, 14, 682],
            4.8,
            [336.0, 20.0],
        ),
    ]
}

/// Fig. 10, from 1-lim up and 1-per last: mean and deviation of statements lost, then of faults lost.
#[rustfmt::skip]
pub(super) const LOSSES: [(&str, &[[f64; 4]]); 2] = [
    ("Book", &[
        [83.53, 18.90, 2.53, 0.51], [49.10, 13.69, 1.93, 0.69], [41.03, 11.35, 1.93, 0.64],
        [38.87, 10.15, 1.73, 0.74], [33.00, 8.99, 0.90, 0.61], [33.23, 9.38, 0.67, 0.55],
        [33.47, 8.97, 0.93, 0.64], [35.03, 8.06, 0.73, 0.64], [34.57, 6.12, 0.97, 0.56],
        [32.43, 7.96, 0.83, 0.65],
    ]),
    ("CPM", &[
        [265.00, 0.00, 10.00, 0.00], [152.67, 3.84, 9.00, 0.00], [82.00, 1.44, 5.67, 0.52],
        [60.90, 1.47, 5.59, 0.51], [54.40, 1.52, 5.47, 0.51], [48.10, 1.40, 5.70, 0.47],
        [44.00, 7.12, 5.70, 0.47], [34.97, 10.04, 3.17, 0.95], [31.13, 9.52, 1.93, 1.05],
        [28.57, 8.64, 1.77, 1.19], [27.50, 9.24, 1.93, 1.14], [29.30, 9.41, 1.83, 1.15],
        [27.89, 11.36, 1.80, 1.24], [29.40, 9.64, 1.80, 1.10], [27.50, 9.94, 1.93, 1.17],
        [29.83, 8.24, 1.83, 1.05], [29.37, 9.84, 1.60, 1.16],
    ]),
];
