//! The built page, as the command line serves it and shares it.

use crate::Result;
use crate::export::share::Site;

#[cfg(embedded_site)]
pub fn load() -> Result<Site> {
    const FILES: &[(&str, &[u8])] = include!(concat!(env!("OUT_DIR"), "/site.rs"));
    Ok(FILES.iter().map(|(name, bytes)| (name.to_string(), (*bytes).into())).collect())
}

/// A debug build reads the folder that `NDPEEK_SITE` names, or else `dist/` in its checkout.
#[cfg(not(embedded_site))]
pub fn load() -> Result<Site> {
    let dist = || std::path::Path::new(env!("CARGO_MANIFEST_DIR")).join("dist");
    let folder = std::env::var_os("NDPEEK_SITE").map_or_else(dist, Into::into);
    if !folder.join("index.html").exists() {
        return Err(crate::Error::Unsupported("this binary lacks the page; build it with `make build`".to_owned()));
    }
    let files = super::published::Published::new(&folder)?.files()?;
    files.into_iter().map(|(name, _)| Ok((name.clone(), std::fs::read(folder.join(name))?.into()))).collect()
}
