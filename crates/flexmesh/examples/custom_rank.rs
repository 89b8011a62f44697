//! Lets voice packets overtake a bulk transfer, with a rank function and a plain submit-and-poll loop.

use flexmesh::{Cipher, FlowId, Order, Runtime};

const VOICE: FlowId = FlowId(1);
const BULK: FlowId = FlowId(2);

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let runtime = Runtime::builder()
        .rank(|job| u32::from(job.flow != VOICE))
        .eligibility(|_, _| true)
        .depth(8)
        .build()?;
    let channel = runtime.channel(Cipher::RoccaS, &[7; 32])?;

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
    let last_voice = completions.iter().rposition(|completion| completion.token == VOICE.0);
    let overtaken = completions.len() - 1 - last_voice.ok_or("no voice packet came back")?;
    completions.into_iter().try_for_each(|completion| completion.result.map(drop))?;
    println!("all 4 voice packets overtook {overtaken} of the 100 bulk ones");
    Ok(())
}
