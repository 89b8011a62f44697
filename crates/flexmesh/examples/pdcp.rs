//! Protects PDCP packets as a gNB does, and checks them as a phone does.

use flexmesh::{
    Cipher, Error, Runtime,
    mobile::{Bearer, Link, PdcpKeys},
};

/// That of a data packet with a 12-bit sequence number.
const HEADER_LEN: usize = 2;

#[tokio::main]
async fn main() -> Result<(), Box<dyn std::error::Error>> {
    let runtime = Runtime::new()?;
    let ciphering = runtime.ciphering_key(Cipher::Nea2, &[1; 16])?; // use K_UPenc
    let integrity = runtime.integrity_key(Cipher::Nia2, &[2; 16])?; // use K_UPint
    let (keys, bearer) = (PdcpKeys::new(&ciphering, &integrity), Bearer::new(0, Link::Downlink)?);

    let sender = keys.sender(bearer);
    for data in ["first", "second"] {
        let count = sender.next_count().ok_or("the bearer needs new keys")?;
        let mut packet = runtime.buffer(data.as_bytes());
        packet.prepend(&(0x8000 | count as u16 & 0xfff).to_be_bytes());
        let sent = sender.protect(count, packet, HEADER_LEN).await?;
        println!("COUNT {count}: {:02x?}", &*sent);

        // The phone works COUNT out from the sequence number, which stays in the clear.
        let received = keys.unprotect(bearer, count, sent, HEADER_LEN).await?;
        assert_eq!(&received[HEADER_LEN..], data.as_bytes());
    }

    let again = sender.protect(1, runtime.buffer(b"\x80\x01third"), HEADER_LEN).await;
    assert_eq!(again.err(), Some(Error::CountReused));
    Ok(())
}
