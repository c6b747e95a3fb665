//! Finds the C library, or builds it from the sources around this crate.

use std::env;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::{exit, Command};

type Result<T> = std::result::Result<T, String>;

fn main() {
    let outcome = if let Some(folder) = setting("CUBESUM_LIB_DIR") {
        link_shared(Path::new(&folder))
    } else if let Some(folder) = installed_folder() {
        link_shared(&folder)
    } else {
        build().and_then(|folder| link_static(&folder))
    };
    if let Err(message) = outcome {
        eprintln!("cubesum: {message}");
        exit(1);
    }
}

fn watch_variable(name: &str) {
    println!("cargo:rerun-if-env-changed={name}");
}

fn setting(name: &str) -> Option<String> {
    watch_variable(name);
    env::var(name).ok().filter(|value| !value.is_empty())
}

fn installed_folder() -> Option<PathBuf> {
    ["PKG_CONFIG_PATH", "PKG_CONFIG_LIBDIR"].into_iter().for_each(watch_variable);
    let ask = |question: &str| {
        let answer = Command::new("pkg-config").args([question, "cubesum"]).output().ok()?;
        answer.status.success().then(|| String::from_utf8_lossy(&answer.stdout).trim().to_owned())
    };
    ask(concat!("--atleast-version=", env!("CARGO_PKG_VERSION")))?;
    ask(concat!("--max-version=", env!("CARGO_PKG_VERSION_MAJOR"), ".9999"))?;
    ask("--variable=libdir").map(PathBuf::from)
}

fn link_shared(folder: &Path) -> Result<()> {
    if !folder.is_absolute() || !folder.join("libcubesum.so").exists() {
        return Err(format!("{folder:?} is not the absolute path of a folder with libcubesum.so"));
    }
    println!("cargo:rustc-link-search=native={}", folder.display());
    println!("cargo:rustc-link-lib=dylib=cubesum");
    // Cargo passes this to the crate's own tests, and not to its dependents.
    println!("cargo:rustc-link-arg=-Wl,-rpath,{}", folder.display());
    Ok(())
}

fn cargo_folder(name: &str) -> PathBuf {
    env::var_os(name).expect("Cargo sets this variable").into()
}

/// Gives the folder that cmake/static.cmake fills.
fn build() -> Result<PathBuf> {
    let sources = cargo_folder("CARGO_MANIFEST_DIR").join("../..");
    if !sources.join("cmake/static.cmake").exists() {
        return Err(format!(
            "the C sources are not in {sources:?}, as when the crate is vendored. Depend on the git \
             repository, install the library, or set CUBESUM_LIB_DIR to a folder with libcubesum.so"
        ));
    }
    for part in ["CMakeLists.txt", "cmake", "comm", "engine", "include", "kernels"] {
        println!("cargo:rerun-if-changed={}", sources.join(part).display());
    }
    ["CC", "CFLAGS", "CUDAARCHS", "CUDACXX", "CUDA_HOME"].into_iter().for_each(watch_variable);

    let folder = cargo_folder("OUT_DIR").join("build");
    let cuda = setting("CUBESUM_CUDA").unwrap_or("AUTO".into());
    let build_type = setting("CUBESUM_BUILD_TYPE").unwrap_or("Release".into());
    let jobs = env::var("NUM_JOBS").unwrap_or("1".into());
    // CMake reads the environment only when it has no cache.
    run(Command::new("cmake")
        .args(["--fresh", "-DCUBESUM_PROGRAM=OFF"])
        .arg(format!("-DCUBESUM_CUDA={cuda}"))
        .arg(format!("-DCMAKE_BUILD_TYPE={build_type}"))
        .arg("-S")
        .arg(&sources)
        .arg("-B")
        .arg(&folder))?;
    run(Command::new("cmake").arg("--build").arg(&folder).args(["-t", "cubesum_static", "-j", &jobs]))?;
    Ok(folder.join("static"))
}

fn run(cmake: &mut Command) -> Result<()> {
    let needs = "Building the library needs CMake 3.25, make, a C compiler with OpenMP, and OpenSSL's \
                 headers (apt install cmake make gcc libssl-dev). CUBESUM_LIB_DIR can name a built one";
    match cmake.status() {
        Ok(status) if status.success() => Ok(()),
        Ok(status) => Err(format!("{cmake:?} failed ({status}). {needs}")),
        Err(error) => Err(format!("cannot run cmake: {error}. {needs}")),
    }
}

fn link_static(folder: &Path) -> Result<()> {
    let list = folder.join("links.txt");
    let links = fs::read_to_string(&list).map_err(|error| format!("cannot read {list:?}: {error}"))?;
    println!("cargo:rustc-link-search=native={}", folder.display());
    println!("cargo:rustc-link-lib=static=cubesum");
    for (kind, name) in links.lines().filter_map(|line| line.split_once(' ')) {
        match kind {
            "search" => println!("cargo:rustc-link-search=native={name}"),
            _ => println!("cargo:rustc-link-lib={kind}={name}"),
        }
    }
    Ok(())
}
