// The attacks as Rust writes them. They are for static analysis, and no test runs them.
use std::arch::x86_64::{__rdtscp, _mm_clflush, _mm_lfence, _mm_mfence, _rdtsc};
use std::ptr::read_volatile;
use std::time::Instant;

const LINE: usize = 64;
const PAGE: usize = 4096;

#[repr(align(4096))]
struct Page([u8; PAGE]);

// The optimiser knows nothing of what this returns.
fn opaque<T: Copy>(value: T) -> T {
    unsafe { read_volatile(&value) }
}

fn fenced_time() -> u64 {
    unsafe {
        _mm_mfence();
        let cycles: u64 = _rdtsc();
        _mm_lfence();
        cycles
    }
}

#[no_mangle]
#[inline(never)]
fn reload_a_slice(page: &[u8], rounds: usize, threshold: u64) -> usize {
    let mut hits: usize = 0;
    let mut core: u32 = 0;
    for _ in 0..rounds {
        for i in 0..16 {
            unsafe { _mm_clflush(&page[i * LINE]) };
        }
        for i in 0..16 {
            let line: *const u8 = &page[i * LINE];
            let cycles: u64 = unsafe {
                let start: u64 = __rdtscp(&mut core);
                read_volatile(line);
                __rdtscp(&mut core) - start
            };
            hits += usize::from(cycles < threshold);
        }
    }
    hits
}

#[no_mangle]
#[inline(never)]
fn prime_a_vector(lines: &[*const u8], rounds: usize, threshold: u64) -> usize {
    let mut slow: usize = 0;
    for _ in 0..rounds {
        let start: u64 = fenced_time();
        for &line in lines {
            unsafe { read_volatile(line) };
        }
        slow += usize::from(fenced_time() - start > threshold);
    }
    slow
}

#[no_mangle]
#[inline(never)]
fn prime_into_a_new_vector(pages: &[u8], rounds: usize) -> Vec<u64> {
    let mut times: Vec<u64> = Vec::with_capacity(rounds);
    for _ in 0..rounds {
        let start: u64 = fenced_time();
        for i in 0..pages.len() / PAGE {
            unsafe { read_volatile(pages.as_ptr().add(i * PAGE)) };
        }
        times.push(fenced_time() - start);
    }
    times
}

#[no_mangle]
#[inline(never)]
fn hammer_a_pair(a: *const u8, b: *const u8, rounds: usize) {
    for _ in 0..rounds {
        unsafe {
            read_volatile(a);
            read_volatile(b);
            _mm_clflush(a);
            _mm_clflush(b);
        }
    }
}

#[no_mangle]
#[inline(never)]
fn benign_timed_sum(counters: &[&u64], rounds: usize) -> u128 {
    let mut spent: u128 = 0;
    for _ in 0..rounds {
        let start: Instant = Instant::now();
        opaque(counters.iter().map(|counter| **counter).sum::<u64>());
        spent += start.elapsed().as_nanos();
    }
    spent
}

fn main() {
    let pages: Vec<Page> = (0..8).map(|_| Page([0; PAGE])).collect();
    let lines: Vec<*const u8> = pages.iter().map(|page| page.0.as_ptr()).collect();
    let rounds: usize = opaque(100);
    opaque(reload_a_slice(opaque(&pages[0].0[..]), rounds, opaque(120)));
    opaque(prime_a_vector(opaque(&lines[..]), rounds, opaque(120)));
    opaque(prime_into_a_new_vector(opaque(&vec![0; 8 * PAGE][..]), rounds).as_ptr());
    hammer_a_pair(opaque(&pages[0].0[0]), opaque(&pages[0].0[LINE]), rounds);
    opaque(benign_timed_sum(opaque(&[&1, &2][..]), rounds));
}
