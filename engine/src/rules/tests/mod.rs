mod actor;
mod enabled;
mod limits;
mod pages;
mod stats;
mod surrogate;

use crate::model::Time;

fn time(text: &str) -> Time {
    text.parse().unwrap()
}
