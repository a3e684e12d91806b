//! Puts the built page into release builds of the command line. Debug builds read `dist/` when they run.

use std::error::Error;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

type Result<T> = std::result::Result<T, Box<dyn Error>>;

fn main() -> Result<()> {
    println!("cargo::rerun-if-changed=build.rs");
    println!("cargo::rustc-check-cfg=cfg(embedded_site)");
    println!("cargo::rustc-check-cfg=cfg(split, values(\"page\", \"worker\"))");
    if env::var("CARGO_CFG_TARGET_ARCH")? == "wasm32" {
        // The default of 1 MiB is too little for the deepest nesting allowed. Pages that are never touched cost nothing.
        println!("cargo::rustc-link-arg-bins=-zstack-size={}", 16 << 20);
        // A build of both programs at once is left whole, since each would take in the other's parts.
        let is_built = |program: &&str| env::var_os(format!("CARGO_FEATURE_{}", program.to_uppercase())).is_some();
        if let [program] = ["page", "worker"].into_iter().filter(is_built).collect::<Vec<_>>()[..] {
            println!("cargo::rustc-cfg=split=\"{program}\"");
            // The splitter follows these to find what each part reaches.
            println!("cargo::rustc-link-arg-bins=--emit-relocs");
        }
        return Ok(());
    }
    if env::var("PROFILE")? != "release" {
        return Ok(());
    }
    println!("cargo::rerun-if-changed=dist");
    let project = PathBuf::from(env::var("CARGO_MANIFEST_DIR")?);
    let out = PathBuf::from(env::var("OUT_DIR")?);
    // Cargo leaves this file in the checkouts that it makes for `cargo install --git`.
    let must_have_site = project.join(".cargo-ok").exists() || env::var_os("CARGO_FEATURE_BUILD_SITE").is_some();
    let site = match project.join("dist") {
        dist if dist.join("index.html").exists() => dist,
        _ if must_have_site => build_site(&project, &out)?,
        _ => {
            println!("cargo::warning=this binary lacks the page; use `make build` or `--features build-site`");
            return Ok(());
        }
    };
    fs::write(out.join("site.rs"), format!("&[{}]", table_rows(&site, "")?))?;
    println!("cargo::rustc-cfg=embedded_site");
    Ok(())
}

fn build_site(project: &Path, out: &Path) -> Result<PathBuf> {
    let site = out.join("site");
    let mut command = Command::new(project.join("scripts/setup"));
    command.args(["build", "scripts/build-site", "final"]).arg(&site).current_dir(project);
    // What this build says about its own compiler must not reach the wasm build, which may use another.
    let is_about_this_build = |name: &str| {
        ["CARGO_CFG_", "CARGO_FEATURE_", "CARGO_ENCODED_", "RUSTC", "RUSTFLAGS"]
            .iter()
            .any(|start| name.starts_with(start))
    };
    for (name, _) in env::vars_os().filter(|(name, _)| name.to_str().is_some_and(is_about_this_build)) {
        command.env_remove(name);
    }
    // A target folder of its own, since this build holds the lock on the usual one.
    let status = command.env("CARGO_TARGET_DIR", out.join("target")).stdout(std::io::stderr()).status()?;
    if status.success() { Ok(site) } else { Err(format!("scripts/build-site failed ({status})").into()) }
}

fn table_rows(folder: &Path, prefix: &str) -> Result<String> {
    let mut rows = Vec::new();
    for entry in fs::read_dir(folder)? {
        let entry = entry?;
        let (path, name) = (entry.path(), format!("{prefix}{}", entry.file_name().display()));
        rows.push(match path.is_dir() {
            true => table_rows(&path, &format!("{name}/"))?,
            false => format!("({name:?}, include_bytes!({path:?})),\n"),
        });
    }
    rows.sort();
    Ok(rows.concat())
}
