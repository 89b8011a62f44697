use flexmesh::{
    Bytes, Cipher, CoreKind, FlowId, Opener, Order, Picos, Policy, Purpose, Runtime, SetupError,
};
use flexmesh_cipher::CpuPath;
use rand::{Rng, SeedableRng, seq::IndexedRandom};
use rand_chacha::ChaCha8Rng;

use crate::{KEY, ciphers, workers};

fn random_design(random: &mut impl Rng) -> (Policy, Vec<CoreKind>) {
    let (small, bulk) = (random.random_range(1..3), random.random_range(0..3));
    let thresholds = Vec::from_iter((bulk > 0).then(|| Bytes(random.random_range(0..3000))));
    let policy = match random.random_range(0..6) {
        0 => Policy::RoundRobin,
        1 => Policy::Fifo,
        2 => Policy::SizeSplit { thresholds },
        3 => Policy::Steal { thresholds },
        4 => Policy::priority(thresholds),
        _ => Policy::default(),
    };
    (policy, [vec![CoreKind::Cpu; small], vec![CoreKind::CpuBulk; bulk]].concat())
}

#[tokio::test(start_paused = true)]
async fn mixed_bursts_complete_once_in_channel_order_while_cores_and_policies_change() {
    const REQUESTS: u64 = 30_000;
    let runtime = Runtime::builder().depth(8).capacity(200.try_into().unwrap()).build().unwrap();
    let channels = Vec::from_iter(
        ciphers(Purpose::Authenticated).map(|cipher| runtime.channel(cipher, &KEY).unwrap()),
    );
    let message = |token: u64| token.to_le_bytes().repeat((token * token % 401) as usize);
    let channel_of = |token: u64| (token * token / 7) as usize % channels.len();

    let mut random = ChaCha8Rng::seed_from_u64(1);
    let (mut queue, mut burst, mut done) =
        (runtime.queue(500, Order::PerFlow), Vec::new(), Vec::new());
    let mut tokens = 0..REQUESTS;
    while (done.len() as u64) < REQUESTS {
        for token in tokens.by_ref().take(*[1, 3, 60, 300].choose(&mut random).unwrap()) {
            burst.push(
                channels[channel_of(token)]
                    .seal_request(runtime.buffer(&message(token)), b"")
                    .with_token(token),
            );
        }
        queue.submit(&mut burst);
        assert!(queue.outstanding() <= 500);
        let (policy, cores) = random_design(&mut random);
        runtime.reconfigure(policy, &cores).unwrap();
        queue.wait(&mut done).await;
    }
    assert_eq!((queue.outstanding(), runtime.stats().finished), (0, REQUESTS));

    let mut next = vec![0; channels.len()];
    for completion in done {
        let (channel, sealed) = (channel_of(completion.token), completion.result.unwrap());
        assert_eq!(Opener::sequence_of(&sealed), Some(next[channel]));
        next[channel] += 1;
        assert!(*channels[channel].open(sealed, b"").await.unwrap() == message(completion.token));
    }
}

#[tokio::test(start_paused = true)]
async fn new_threshold_moves_the_work_and_a_bad_one_changes_nothing() {
    let (runtime, cores) = (workers(), [CoreKind::Cpu, CoreKind::CpuBulk]);
    let channel = runtime.channel(Cipher::RoccaS, &KEY).unwrap();
    for (threshold, expected) in [(100, [1, 0]), (99, [1, 1])] {
        runtime
            .reconfigure(Policy::SizeSplit { thresholds: vec![Bytes(threshold)] }, &cores)
            .unwrap();
        let refused = runtime.reconfigure(Policy::Steal { thresholds: Vec::new() }, &cores);
        assert!(matches!(refused, Err(SetupError::Scheduling(_))));
        channel.seal(runtime.buffer(&[0; 100]), b"associated").await.unwrap();
        assert!(runtime.stats().cores.iter().map(|core| core.requests).eq(expected));
    }
}

#[test]
fn cheap_requests_of_a_burst_stay_with_the_caller_and_keep_their_flows_order() {
    let runtime = Runtime::builder().inline_limit("1ms".parse().unwrap()).build().unwrap();
    let channel = runtime.channel(Cipher::RoccaS, &KEY).unwrap();
    let heavy = runtime.channel(Cipher::AsconAead128, &KEY).unwrap();
    let request = |token: u64| match token % 2 {
        0 => heavy.seal_request(runtime.buffer(&vec![0; 2_000_000]), b""),
        _ => channel.seal_request(runtime.buffer(b""), b""),
    };
    let mut burst =
        (0..8).map(|token| request(token).in_flow(FlowId(1)).with_token(token)).collect();
    let mut done = Vec::new();
    runtime.queue(8, Order::PerFlow).serve_blocking(&mut burst, &mut done);
    assert!(done.iter().map(|completion| completion.token).eq(0..8));
    assert!(done.iter().step_by(2).all(|completion| completion.service.core.is_some()));
    // Without AES instructions even an empty message is worth handing over.
    if CpuPath::fastest().to_string() != "portable" {
        assert_eq!(runtime.stats().inline, 4);
    }
}

#[test]
fn many_threads_share_one_runtime() {
    let runtime = Runtime::builder().capacity(16.try_into().unwrap()).build().unwrap();
    // Slow enough that most requests go to a worker.
    let channel = runtime.channel(Cipher::AsconAead128, &KEY).unwrap();
    let tasks = (0..2000_usize).map(|task| {
        let (runtime, channel) = (runtime.clone(), channel.clone());
        async move {
            Opener::sequence_of(
                &channel.seal(runtime.buffer(&vec![0; task * 9]), b"").await.unwrap(),
            )
        }
    });
    let tokio = tokio::runtime::Builder::new_multi_thread().worker_threads(4).build().unwrap();
    let mut sequences =
        tokio.block_on(async { tokio::task::JoinSet::from_iter(tasks).join_all().await });
    sequences.sort();
    assert!(sequences.into_iter().eq((0..2000).map(Some)));
}

#[test]
fn warm_burst_path_neither_allocates_nor_moves_a_message() {
    for inline_limit in [Picos(0), Picos::MAX] {
        let builder = Runtime::builder().cores([CoreKind::Cpu]).inline_limit(inline_limit);
        assert_allocates_nothing(&builder.build().unwrap());
    }
}

fn assert_allocates_nothing(runtime: &Runtime) {
    let channel = runtime.channel(Cipher::RoccaS, &KEY).unwrap();
    let mut queue = runtime.queue(64, Order::PerFlow);
    let (mut burst, mut done) = (Vec::new(), Vec::new());
    let mut round = || {
        for _ in 0..64 {
            let buffer = runtime.buffer(&[0; 1500]);
            let place = buffer.as_ptr() as u64;
            burst.push(channel.seal_request(buffer, b"header").with_token(place));
        }
        queue.serve_blocking(&mut burst, &mut done);
        assert!(done.drain(..).all(|one| one.result.unwrap()[8..].as_ptr() as u64 == one.token));
    };
    (0..20).for_each(|_| round());
    assert_eq!(allocation_counter::measure(|| (0..100).for_each(|_| round())).count_total, 0);
}

#[test]
#[cfg(target_os = "linux")]
fn idle_worker_sleeps() {
    // No other test has this many workers, so the last one's name is unique.
    let runtime =
        Runtime::builder().cores([CoreKind::Cpu; 8]).inline_limit(Picos(0)).build().unwrap();
    let channel = runtime.channel(Cipher::RoccaS, &KEY).unwrap();
    let mut queue = runtime.queue(1, Order::Any);
    queue.submit(&mut vec![channel.seal_request(runtime.buffer(b""), b"")]);
    let status = || {
        let tasks = std::fs::read_dir("/proc/self/task").unwrap();
        let statuses =
            tasks.filter_map(|task| std::fs::read_to_string(task.ok()?.path().join("status")).ok());
        let ours = statuses.filter(|status| status.contains("flexmesh-7")).collect::<String>();
        ours.lines()
            .filter(|line| line.contains("State") || line.contains("switches"))
            .collect::<String>()
    };
    let is_undisturbed = |_| {
        let before = status();
        std::thread::sleep(std::time::Duration::from_millis(200));
        before.contains("sleeping") && before == status()
    };
    assert!((0..100).any(is_undisturbed));
    assert_eq!(runtime.stats().cores[7].requests, 1);
}

#[test]
fn functions_for_another_policy_are_refused() {
    let built = Runtime::builder().policy(Policy::Fifo).rank(|_| 0).build();
    assert!(matches!(built, Err(SetupError::NotPriority)));
}
