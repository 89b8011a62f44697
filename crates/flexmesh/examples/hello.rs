//! Seals a packet, and opens it as a peer would.

use flexmesh::{Cipher, Runtime};

#[tokio::main]
async fn main() -> Result<(), Box<dyn std::error::Error>> {
    let (runtime, key) = (Runtime::new()?, [7; 32]); // use 32 secret random bytes
    let channel = runtime.channel(Cipher::RoccaS, &key)?;
    let sealed = channel.seal(runtime.buffer(b"a packet"), b"associated data").await?;

    let peer = runtime.opener(Cipher::RoccaS, &key, channel.header())?;
    assert_eq!(*peer.open(sealed, b"associated data").await?, *b"a packet");
    Ok(())
}
