//! Builds the bridge to ipsec-mb, if it is asked for.

fn main() {
    println!("cargo::rerun-if-changed=ipsec_mb/peer.c");
    #[cfg(feature = "ipsec-mb")]
    {
        let object = cc::Build::new().file("ipsec_mb/peer.c").opt_level(3).compile_intermediates();
        println!("cargo::rustc-link-arg-benches={}", object[0].display());
        println!("cargo::rustc-link-arg-benches=-lIPSec_MB");
        println!("cargo::rustc-link-arg-benches=-lcrypto");
    }
}
