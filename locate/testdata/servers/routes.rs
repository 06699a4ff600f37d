// A timed look-up in a short table of routes, each on a page of its own.
use std::hint::black_box;
use std::time::{Duration, Instant};

#[repr(align(4096))]
struct Route {
    port: u64,
}

fn main() {
    let requests: u64 = std::env::args().nth(1).map_or(1000, |count| count.parse().unwrap());
    let routes: Vec<Route> = (0..12).map(|i| Route { port: 8000 + i }).collect();
    let mut spent = Duration::ZERO;
    let mut found: usize = 0;
    for request in 0..requests {
        let start = Instant::now();
        found += black_box(&routes).iter().position(|route| route.port == 8011 + request % 2).unwrap_or(0);
        spent += start.elapsed();
    }
    black_box((spent, found));
}
