//! Lets voice packets overtake a bulk transfer, with a rank function and a plain submit-and-poll loop.

use flexmesh::{Cipher, CoreKind, FlowId, Order, Runtime};

const VOICE: FlowId = FlowId(1);
const BULK: FlowId = FlowId(2);

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let runtime = Runtime::builder()
        .cores([CoreKind::Cpu])
        .rank(|job| u32::from(job.flow != VOICE))
        .eligibility(|_, _| true)
        .depth(8)
        .build()?;
    let channel = runtime.channel(Cipher::Aes256Gcm, &[7; 32])?;

    // The voice packets are last in the burst.
    let packets = [(BULK, 9000); 100].into_iter().chain([(VOICE, 160); 4]);
    let request = |(flow, size): (FlowId, usize)| {
        channel.seal_request(runtime.buffer(&vec![0; size]), b"").in_flow(flow).with_token(flow.0)
    };
    let mut queue = runtime.queue(256, Order::PerFlow);
    queue.submit(&mut packets.map(request).collect());

    let mut completions = Vec::new();
    while queue.outstanding() > 0 {
        queue.poll(&mut completions);
    }
    let first_bulk = completions.iter().position(|completion| completion.token == BULK.0);
    assert_eq!(first_bulk, Some(4));
    println!("all 4 voice packets overtook the 100 bulk ones");
    Ok(())
}
