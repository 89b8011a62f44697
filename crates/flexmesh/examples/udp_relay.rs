//! An encrypting UDP relay on loopback: client -> sealing relay -> opening relay -> server.

use std::{error::Error, net::SocketAddr};

use flexmesh::{Buffer, Cipher, Header, Runtime};
use futures_util::{Stream, StreamExt, stream};
use tokio::net::UdpSocket;

const LARGEST_DATAGRAM: usize = 2048;
const NO_ASSOCIATED_DATA: [u8; 0] = [];

async fn bind() -> std::io::Result<(UdpSocket, SocketAddr)> {
    let socket = UdpSocket::bind("127.0.0.1:0").await?;
    let address = socket.local_addr()?;
    Ok((socket, address))
}

/// Receives straight into pooled buffers, until the socket fails.
fn datagrams(runtime: Runtime, socket: UdpSocket) -> impl Stream<Item = (Buffer, [u8; 0])> {
    stream::unfold((runtime, socket), async |(runtime, socket)| {
        let mut buffer = runtime.empty_buffer(LARGEST_DATAGRAM);
        buffer.resize(LARGEST_DATAGRAM);
        let len = socket.recv(&mut buffer).await.ok()?;
        buffer.resize(len);
        Some(((buffer, NO_ASSOCIATED_DATA), (runtime, socket)))
    })
}

async fn forward(
    mut results: impl Stream<Item = Result<Buffer, flexmesh::Error>> + Unpin,
    to: SocketAddr,
) -> std::io::Result<()> {
    let (socket, _) = bind().await?;
    while let Some(result) = results.next().await {
        match result {
            Ok(datagram) => drop(socket.send_to(&datagram, to).await?),
            Err(error) => println!("dropped a datagram: {error}"),
        }
    }
    Ok(())
}

#[tokio::main]
async fn main() -> Result<(), Box<dyn Error>> {
    let (runtime, key) = (Runtime::new()?, [7; 32]); // use 32 secret random bytes
    let ((entry, entry_at), (exit, exit_at)) = (bind().await?, bind().await?);
    let ((client, _), (server, server_at)) = (bind().await?, bind().await?);

    let channel = runtime.channel(Cipher::RoccaS, &key)?;
    tokio::spawn(forward(channel.seal_stream(datagrams(runtime.clone(), entry)), exit_at));

    // Between two hosts, these bytes would travel once, over any reliable path.
    let header = Header::try_from(&channel.header().as_bytes()[..])?;
    let opener = runtime.opener(Cipher::RoccaS, &key, header)?;
    tokio::spawn(forward(opener.open_stream(datagrams(runtime.clone(), exit)), server_at));

    client.send_to(b"never sealed, so it must not get through", exit_at).await?;
    let mut received = [0; LARGEST_DATAGRAM];
    for number in 0..100 {
        let sent = format!("datagram {number}");
        client.send_to(sent.as_bytes(), entry_at).await?;
        let len = server.recv(&mut received).await?;
        assert_eq!(&received[..len], sent.as_bytes());
    }
    println!("relayed 100 datagrams");
    Ok(())
}
