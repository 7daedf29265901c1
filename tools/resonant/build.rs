//! `include_dir!` does not tell Cargo what it has read.

fn main() {
    println!("cargo::rerun-if-changed=../../assets/set");
    println!("cargo::rerun-if-changed=../../assets/audition");
}
