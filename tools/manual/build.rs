//! Makes each page the documentation of a module.

use std::{env, error::Error, fs, path::Path};

fn main() -> Result<(), Box<dyn Error>> {
    let root = Path::new(&env::var("CARGO_MANIFEST_DIR")?).join("../..");
    let mut modules = String::new();
    let pages = fs::read_dir(root.join("docs"))?
        .flatten()
        .map(|it| it.path());
    for page in pages.chain([root.join("README.md")]) {
        if page.extension().is_some_and(|it| it == "md") {
            let name = page.file_stem().unwrap_or_default().to_string_lossy();
            let name = name.to_lowercase().replace('-', "_");
            modules += &format!("#[doc = include_str!({page:?})] mod {name} {{}}\n");
        }
    }
    println!("cargo::rerun-if-changed=../../docs");
    Ok(fs::write(
        Path::new(&env::var("OUT_DIR")?).join("pages.rs"),
        modules,
    )?)
}
