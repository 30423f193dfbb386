//! Blocks and frames from Rust: `rustc game.rs -L <the folder of libframegate.so>`
use std::ffi::c_char;

#[link(name = "framegate")]
extern "C" {
    fn fg_begin(name: *const c_char);
    fn fg_end();
    fn fg_counter(name: *const c_char, value: f64);
    fn fg_frame();
}

fn main() {
    for _ in 0..100 {
        unsafe { fg_begin("update\0".as_ptr().cast()) };
        let total: f64 = (0..10_000).map(f64::from).sum();
        unsafe {
            fg_end();
            fg_counter("total\0".as_ptr().cast(), total);
            fg_frame();
        }
    }
}
