//! Whole comparisons of made-up replays.

mod departures;
mod documents;
mod grouping;
mod learned_noise;
mod rules;
mod run;
mod streams;
mod times;
mod tokens;
