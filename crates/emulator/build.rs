//! With the feature `rtl`, turns every core in `hls/generated` into C++ and compiles it.

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    #[cfg(feature = "rtl")]
    if let Err(error) = rtl::build() {
        println!("cargo::error={error}");
    }
}

#[cfg(feature = "rtl")]
mod rtl {
    use std::{
        env,
        error::Error,
        path::{Path, PathBuf},
    };

    use xshell::{Shell, cmd};

    const CORES: &str = "../../hls/generated";
    const SHIM: &str = "src/shim.cpp";
    const RUNTIME: [&str; 3] = ["verilated.cpp", "verilated_save.cpp", "verilated_threads.cpp"];

    type Result<T> = std::result::Result<T, Box<dyn Error>>;

    pub fn build() -> Result<()> {
        println!("cargo::rerun-if-changed={CORES}");
        println!("cargo::rerun-if-changed={SHIM}");
        println!("cargo::rerun-if-env-changed=VERILATOR");
        let shell = Shell::new()?;
        let out = PathBuf::from(env::var("OUT_DIR")?);
        let verilator = env::var("VERILATOR").unwrap_or_else(|_| "verilator".into());
        let root = cmd!(shell, "{verilator} --getenv VERILATOR_ROOT").read().map_err(|error| {
            format!("the feature `rtl` needs Verilator, on PATH or named by VERILATOR: {error}")
        })?;
        let include = Path::new(&root).join("include");

        let mut compiler = cc::Build::new();
        let (mut headers, mut list) = (String::new(), String::from("#define FOR_EACH_CORE(X)"));
        for verilog in shell.read_dir(CORES)? {
            let top = verilog.file_stem().unwrap_or_default().to_string_lossy();
            compiler.file(verilate(&shell, &verilator, &verilog, &out.join(&*top))?);
            headers += &format!("#include \"{top}/V{top}.h\"\n");
            list += &format!(" X({top})");
        }
        shell.write_file(out.join("cores.h"), format!("{headers}{list}\n"))?;
        compiler
            .cpp(true)
            .std("c++17")
            .opt_level(1)
            .warnings(false)
            .includes([&out, &include, &include.join("vltstd")])
            .files(RUNTIME.map(|file| include.join(file)))
            .file(SHIM)
            .try_compile("cores")?;
        Ok(())
    }

    /// Gives one C++ file for the whole core, so that Verilator's headers are parsed only once.
    fn verilate(shell: &Shell, verilator: &str, verilog: &Path, out: &Path) -> Result<PathBuf> {
        shell.remove_path(out)?;
        cmd!(shell, "{verilator} --cc --savable -O3 --Mdir {out} {verilog}").run()?;
        let parts = shell.read_dir(out)?.into_iter();
        let includes: String = parts
            .filter(|part| part.extension().is_some_and(|extension| extension == "cpp"))
            .map(|part| format!("#include \"{}\"\n", part.display()))
            .collect();
        let whole = out.with_extension("cpp");
        shell.write_file(&whole, includes)?;
        Ok(whole)
    }
}
