//! The addresses that people have for their data, on the command line and over HTTPS.

use std::fs;
use std::process::Command;

use ndpeek::source::Address;

use crate::support::host::Habit::{self, *};
use crate::support::host::tls::authority_pem;
use crate::support::host::{Host, Service};
use crate::support::{Ran, Scratch};

const FILES: &str = "import zarr, safetensors.numpy
os.makedirs('site/run'); os.chdir('site')
np.save('a.npy', np.arange(3)); np.save('run/b #1%.npy', np.arange(3)); np.save('run/z.npy', np.arange(3))
for version in (2, 3):
    group = zarr.open_group(f'v{version}.zarr', zarr_format=version)
    group.create_array('x', shape=(3,), chunks=(1,), dtype='i8')[1:] = [1, 2]
    zarr.consolidate_metadata(f'v{version}.zarr')
safetensors.numpy.save_file({'w': np.arange(3)}, 'run/w.safetensors')";

struct Site {
    scratch: Scratch,
    host: Host,
}

impl Site {
    fn new(code: &str, habits: &[Habit]) -> Self {
        let scratch = Scratch::with(code);
        fs::write(scratch.path("authority.pem"), authority_pem()).unwrap();
        Self { host: Host::serve(&scratch.path("site"), habits), scratch }
    }

    /// Whatever URL it is given, it connects only to the host, which is its proxy.
    fn command(&self, arguments: &[&str]) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_ndpeek"));
        command.args(arguments).current_dir(self.scratch.path("")).env_clear();
        command
            .env("HTTPS_PROXY", &self.host.origin)
            .env("NO_PROXY", "127.0.0.1")
            .env("SSL_CERT_FILE", "authority.pem");
        command
    }

    fn run(&self, arguments: &[&str]) -> Ran {
        Ran::of(&mut self.command(arguments))
    }

    /// Each is an address, and a path there to the numbers 0, 1 and 2.
    #[track_caller]
    fn reads(&self, fields: &[(&str, &str)]) {
        for (address, path) in fields {
            self.run(&["export", address, path, "--output", "out.csv"]).success();
            assert_eq!(fs::read_to_string(self.scratch.path("out.csv")).unwrap(), "0\n1\n2\n", "{address}");
        }
    }

    #[track_caller]
    fn lists_everything(&self, address: &str) {
        let tree = self.run(&["info", address]).success();
        assert!(["a.npy", "run", "v2.zarr", "v3.zarr"].iter().all(|name| tree.contains(name)), "{address}: {tree}");
        self.reads(&[(address, "/run/b #1%.npy"), (address, "/run/z.npy"), (address, "/v2.zarr/x")]);
    }
}

#[test]
fn certificates_come_from_the_environment_or_the_system() {
    let site = Site::new("os.mkdir('site'); np.save('site/a.npy', np.arange(3))", &[]);
    let info = || site.command(&["info", "https://data.test/a.npy"]);
    Ran::of(&mut info()).success();
    fs::create_dir(site.scratch.path("roots")).unwrap();
    fs::write(site.scratch.path("roots/0123abcd.0"), authority_pem()).unwrap();
    Ran::of(info().env_remove("SSL_CERT_FILE").env("SSL_CERT_DIR", "roots")).success();

    let refusal = Ran::of(info().env_remove("SSL_CERT_FILE")).refusal();
    assert!(refusal.contains("UnknownIssuer") && refusal.contains("SSL_CERT_FILE"), "{refusal}");
    assert!(Ran::of(info().env("SSL_CERT_FILE", "absent.pem")).refusal().contains("absent.pem"));
}

#[test]
fn a_folder_opens_without_its_last_slash() {
    let site = Site::new(FILES, &[]);
    for habits in [&[][..], &[DeniesMissing], &[Index], &[Bucket("/")]] {
        site.host.set_habits(habits);
        site.reads(&[(&site.host.url("v2.zarr"), "/x"), (&site.host.url("v3.zarr/x?signature=1"), "")]);
        let refusal = site.run(&["info", &site.host.url("absent.zarr")]).refusal();
        assert!(refusal.contains(if habits == [DeniesMissing] { "403" } else { "404" }), "{refusal}");
    }
    site.reads(&[(&site.host.url("run"), "/z.npy")]);
    // This answers for the folder's name with a page, and does not redirect.
    fs::write(site.scratch.path("site/v3.zarr/index.html"), "<html>About this store</html>").unwrap();
    site.reads(&[(&site.host.url("v3.zarr"), "/x")]);
}

#[test]
fn hugging_face_lists_its_repositories() {
    let site = Site::new(FILES, &[Imitates(Service::HuggingFace)]);
    for address in ["https://huggingface.co/org/name", "https://hf.co/datasets/org/name/tree/main", "hf://org/name"] {
        site.lists_everything(address);
    }
    site.reads(&[
        ("https://huggingface.co/org/name/tree/main/run", "/z.npy"),
        ("hf://org/name/run/b #1%.npy", ""),
        ("hf://datasets/org/name@refs/pr/1/v3.zarr", "/x"),
        ("hf://models/org/name@refs%2Fpr%2F1/run", "/w.safetensors/w"),
    ]);
    Ran::of(site.command(&["info", "hf://org/name/run"]).env("HF_ENDPOINT", "https://mirror.test/")).success();
    assert_eq!(site.host.log().last().unwrap().headers["host"], "mirror.test");
}

#[test]
fn buckets_open_by_their_addresses() {
    let site = Site::new(FILES, &[]);
    for (service, bucket) in
        [(Service::Amazon, "s3://bucket"), (Service::Amazon, "s3://dotted.bucket"), (Service::Google, "gs://bucket")]
    {
        site.host.set_habits(&[Imitates(service), Bucket("/")]);
        site.lists_everything(bucket);
        site.reads(&[(&format!("{bucket}/run"), "/z.npy"), (&format!("{bucket}/run/b #1%.npy"), "")]);
        site.host.set_habits(&[Imitates(service), DeniesMissing]);
        site.reads(&[(&format!("{bucket}/v2.zarr"), "/x"), (&format!("{bucket}/v3.zarr/"), "/x")]);
    }
    site.host.set_habits(&[]);
    Ran::of(site.command(&["info", "s3://run/z.npy"]).env("AWS_ENDPOINT_URL", &site.host.origin)).success();
}

#[test]
fn addresses_have_names_and_bad_ones_are_refused() {
    let names = [
        ("gs://b/x/a b.npy", "a b.npy"),
        ("gs://b/x/y.zarr/", "y.zarr"),
        ("gs://b", "b"),
        ("S3://b/x/a?.npy", "a?.npy"),
    ];
    for (address, name) in names {
        assert_eq!(Address::parse(address).unwrap().name(), name);
    }
    assert_eq!(Address::parse("https://huggingface.co/org/name/resolve/main/").unwrap().name(), "name");
    for refused in ["s3://", "s3:///key", "s3://a@b/key", "gs://a?b/key", "hf://", "hf://datasets/", "hf://buckets/a/b"]
    {
        assert!(Address::parse(refused).is_err(), "{refused}");
    }
}

#[test]
fn a_git_lfs_pointer_leads_to_its_file() {
    let site = Site::new(FILES, &[Imitates(Service::GitHub)]);
    site.reads(&[
        ("https://github.com/owner/repo/blob/main/a.npy", ""),
        ("https://raw.githubusercontent.com/owner/repo/main/run/w.safetensors", "/w"),
        ("https://github.com/owner/repo/tree/main/v3.zarr", "/x"),
    ]);
    let lines = site.run(&["info", "https://github.com/owner/repo/blob/main/a.npy", "--python"]).success();
    assert!(lines.contains("\"https://github.com/owner/repo/raw/main/a.npy\""), "{lines}");
}

#[test]
fn a_zenodo_record_is_a_folder() {
    let site = Site::new(FILES, &[Imitates(Service::Zenodo)]);
    site.lists_everything("https://zenodo.org/records/12");
    let index = r#"{"weight_map": {"w": "w.safetensors"}}"#;
    fs::rename(site.scratch.path("site/run/w.safetensors"), site.scratch.path("site/w.safetensors")).unwrap();
    fs::write(site.scratch.path("site/model.safetensors.index.json"), index).unwrap();
    site.reads(&[
        ("https://zenodo.org/records/12", "/w"),
        ("https://zenodo.org/records/12/files/model.safetensors.index.json?download=1", "/w"),
        ("https://zenodo.org/api/records/12/files/model.safetensors.index.json/content?token=1", "/w"),
    ]);
}
