//! With the feature `rtl`, turns the shell and every core in `hls/generated` into C++ and compiles it.

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    // Clippy links nothing.
    #[cfg(feature = "rtl")]
    if !cfg!(clippy)
        && let Err(error) = rtl::build()
    {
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

    // Links to the folders of those names at the root, which `cargo package` copies in.
    const CORES: &str = "hls/generated";
    const SHELL: &str = "hls/shell";
    const POLICIES: &str = "flexmesh_policies.v";
    /// Empty slots cost simulation time, so a card takes the smallest shell that holds its cores.
    const SHELL_SLOTS: [u32; 3] = [2, 4, 16];
    const SHIMS: &str = "src/ffi";
    const RUNTIME: [&str; 3] = ["verilated.cpp", "verilated_save.cpp", "verilated_threads.cpp"];

    type Result<T> = std::result::Result<T, Box<dyn Error>>;

    pub fn build() -> Result<()> {
        for path in [CORES, SHELL] {
            println!("cargo::rerun-if-changed={path}");
        }
        for shim in ["model.h", "core.cpp", "scheduler.cpp", "shell.cpp"] {
            println!("cargo::rerun-if-changed={SHIMS}/{shim}");
        }
        println!("cargo::rerun-if-env-changed=VERILATOR");
        build_shells()?;
        // Verilator's runtime is in this library, so it is linked last.
        build_cores()
    }

    fn build_shells() -> Result<()> {
        let arguments = |top| {
            let files = ["interface", "types", "steps", top]
                .map(|name| format!("{SHELL}/flexmesh_{name}.sv"));
            [&[format!("-I{SHELL}")], &files[..], &[format!("{CORES}/{POLICIES}")]].concat()
        };
        let shell = |slots| {
            let parameter = vec![format!("-GSLOTS={slots}")];
            (format!("shell{slots}"), [parameter, arguments("shell")].concat())
        };
        let mut models = Models::new()?;
        models.add("shells.h", "FOR_EACH_SHELL", SHELL_SLOTS.map(shell).into())?;
        let scheduler = models.verilate("scheduler", &arguments("scheduler"))?;
        let shims = ["shell", "scheduler"].map(|shim| format!("{SHIMS}/{shim}.cpp"));
        models.compiler.file(scheduler).files(shims).opt_level(2);
        models.compile("shells")
    }

    fn build_cores() -> Result<()> {
        let mut models = Models::new()?;
        let core = |verilog: PathBuf| {
            let top = verilog.file_stem().unwrap_or_default().to_string_lossy().into_owned();
            (top, vec!["--savable".into(), verilog.display().to_string()])
        };
        let files = models.shell.read_dir(CORES)?.into_iter();
        let cores = files.filter(|file| !file.ends_with(POLICIES)).map(core);
        models.add("cores.h", "FOR_EACH_CORE", cores.collect())?;
        let runtime = RUNTIME.map(|file| models.include.join(file));
        // They are large, and a higher level would slow every build.
        models.compiler.file(format!("{SHIMS}/core.cpp")).files(runtime).opt_level(1);
        models.compile("cores")
    }

    struct Models {
        shell: Shell,
        verilator: String,
        include: PathBuf,
        out: PathBuf,
        compiler: cc::Build,
    }

    impl Models {
        fn new() -> Result<Self> {
            let shell = Shell::new()?;
            let verilator = env::var("VERILATOR").unwrap_or_else(|_| "verilator".into());
            let root =
                cmd!(shell, "{verilator} --getenv VERILATOR_ROOT").read().map_err(|error| {
                    format!(
                        "the feature `rtl` needs Verilator, on PATH or named by VERILATOR: {error}"
                    )
                })?;
            let (include, out) = (Path::new(&root).join("include"), env::var("OUT_DIR")?.into());
            Ok(Self { shell, verilator, include, out, compiler: cc::Build::new() })
        }

        /// Verilates each name with its arguments, and writes a header whose macro `list` names them.
        fn add(
            &mut self,
            header: &str,
            list: &str,
            models: Vec<(String, Vec<String>)>,
        ) -> Result<()> {
            let (mut includes, mut list) = (String::new(), format!("#define {list}(X)"));
            for (name, arguments) in models {
                let source = self.verilate(&name, &arguments)?;
                self.compiler.file(source);
                includes += &format!("#include \"{name}/V{name}.h\"\n");
                list += &format!(" X({name})");
            }
            Ok(self.shell.write_file(self.out.join(header), format!("{includes}{list}\n"))?)
        }

        /// Gives one C++ file for the whole model, so that Verilator's headers are parsed only once.
        fn verilate(&self, name: &str, arguments: &[String]) -> Result<PathBuf> {
            let (Self { shell, verilator, .. }, out) = (self, self.out.join(name));
            shell.remove_path(&out)?;
            cmd!(
                shell,
                "{verilator} --cc -O3 --x-assign fast --prefix V{name} --Mdir {out} {arguments...}"
            )
            .run()?;
            let includes: String = (shell.read_dir(&out)?.into_iter())
                .filter(|part| part.extension().is_some_and(|extension| extension == "cpp"))
                .map(|part| format!("#include \"{}\"\n", part.display()))
                .collect();
            let whole = out.with_extension("cpp");
            shell.write_file(&whole, includes)?;
            Ok(whole)
        }

        fn compile(mut self, library: &str) -> Result<()> {
            self.compiler
                .cpp(true)
                .std("c++17")
                .warnings(false)
                .includes([&self.out, &self.include, &self.include.join("vltstd")])
                .try_compile(library)?;
            Ok(())
        }
    }
}
