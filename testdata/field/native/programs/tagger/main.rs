//! Tags made-up forum posts. The argument plants one problem: `regex` or `clone`.
use regex::Regex;
use std::collections::{BTreeMap, HashMap};
use std::hint::black_box;
use std::time::{Duration, Instant};

const TICKET: &str = r"#[0-9]{3,6}";

struct Tagger {
    plant: String,
    ticket: Regex,
    topics: HashMap<String, Vec<String>>,
}

impl Tagger {
    #[inline(never)]
    fn tickets(&self, text: &str) -> usize {
        if self.plant == "regex" {
            let count = |line| Regex::new(TICKET).unwrap().find_iter(line).count();
            return text.lines().take(4).map(count).sum();
        }
        self.ticket.find_iter(text).count()
    }

    #[inline(never)]
    fn topics_of(&self, text: &str) -> usize {
        let copy = (self.plant == "clone").then(|| self.topics.clone());
        let topics = copy.as_ref().unwrap_or(&self.topics);
        text.split(' ').filter(|w| topics.contains_key(*w)).count()
    }
}

#[inline(never)]
fn compose(n: u64) -> String {
    let lines: Vec<String> = (0..24)
        .map(|i| format!("Build {} broke the cache again, see #{}", n + i, 100 + i))
        .collect();
    serde_json::json!({"id": n, "text": lines.join("\n"), "lines": lines}).to_string()
}

#[inline(never)]
fn text_of(post: &str) -> String {
    let value: serde_json::Value = serde_json::from_str(post).unwrap();
    value["text"].as_str().unwrap().to_owned()
}

#[inline(never)]
fn vocabulary(text: &str) -> usize {
    let mut counts = BTreeMap::new();
    for word in text.split_whitespace() {
        *counts.entry(word).or_insert(0) += 1;
    }
    counts.len()
}

#[inline(never)]
fn fingerprint(text: &str) -> Option<u64> {
    let mix = |hash: u64, byte: &u8| (hash ^ u64::from(*byte)).wrapping_mul(0x100_0000_01b3);
    let shingles = text.as_bytes().windows(12);
    shingles.map(|shingle| shingle.iter().fold(7, mix)).min()
}

#[inline(never)]
fn longest_words(text: &str) -> Vec<&str> {
    let mut words: Vec<&str> = text.split(' ').collect();
    words.sort_by_key(|word| std::cmp::Reverse(word.len()));
    words.truncate(5);
    words
}

#[inline(never)]
fn shout(text: &str) -> String {
    text.chars().flat_map(char::to_uppercase).collect()
}

fn main() {
    let tagger = Tagger {
        plant: std::env::args().nth(1).unwrap_or_default(),
        ticket: Regex::new(TICKET).unwrap(),
        topics: (0..200)
            .map(|i| (format!("topic{i}"), vec![format!("tag{i}"); 3]))
            .collect(),
    };
    let end = Instant::now() + Duration::from_secs(3);
    for n in (0..).take_while(|_| Instant::now() < end) {
        let text = text_of(&compose(n));
        black_box((tagger.tickets(&text), tagger.topics_of(&text)));
        black_box((vocabulary(&text), fingerprint(&text)));
        black_box((longest_words(&text), shout(&text)));
    }
}
