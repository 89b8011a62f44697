//! The orchestrator, and the choice of where the policy runs.

use flexmesh::{
    Adaptation, Backend, Builder, Card, Cipher, CoreKind::*, Nanos, Order, Picos, Policy, Runtime,
    Scheduling, SetupError, Slot,
};

use crate::{KEY, message, mixed_sizes, on_rtl, seal_all};

const MICROSECOND: u64 = 1_000_000;

fn quickly(card: Card) -> Adaptation {
    Adaptation { interval: Picos(50 * MICROSECOND), card, ..Adaptation::default() }
}

fn slots(slots: usize) -> Card {
    Card::Reconfigurable { slots, switch_time: Picos(20 * MICROSECOND) }
}

/// Sends 1000 B at each of these gaps for 400 us, and checks that all come back whole and in order.
/// Gives the serving kinds after each phase.
fn run_phases(builder: Builder, gaps: &[u64]) -> (Vec<String>, Runtime) {
    let (runtime, mut stepper) = builder.build_stepped().unwrap();
    let channel = runtime.channel(Cipher::RoccaS, &KEY).unwrap();
    let (mut queue, mut done, mut sent) = (runtime.queue(100_000, Order::PerFlow), Vec::new(), 0);
    let phase = |&gap: &u64| {
        for due in
            (runtime.now().0..).step_by(gap as usize).take((400_000 / gap) as usize).map(Nanos)
        {
            while runtime.now() < due {
                stepper.step(due);
            }
            queue.submit(&mut vec![
                channel.seal_request(runtime.buffer(&message(1000)), b"").with_token(sent),
            ]);
            sent += 1;
        }
        let stage = runtime.stages().pop().unwrap();
        let mut kinds: Vec<_> = stage.slots.iter().filter_map(|slot| slot.serving()).collect();
        kinds.sort();
        kinds.into_iter().map(|kind| ["S", "M", "L"][kind]).collect::<String>()
    };
    let serving = gaps.iter().map(phase).collect();
    drop(stepper);
    queue.poll(&mut done);
    assert!(done.iter().map(|done| done.token).eq(0..sent));
    let cpu = Runtime::builder().backend(Backend::Cpu).build().unwrap();
    let opener = cpu.opener(Cipher::RoccaS, &KEY, channel.header()).unwrap();
    let open = |done: flexmesh::Completion| opener.open_request(done.result.unwrap(), b"");
    let mut opened = Vec::new();
    cpu.queue(64, Order::Any)
        .serve_blocking(&mut done.into_iter().map(open).collect(), &mut opened);
    assert!(opened.into_iter().all(|done| *done.result.unwrap() == message(1000)));
    (serving, runtime)
}

#[test]
fn cores_are_swapped_as_the_load_changes_and_nothing_is_lost() {
    for scheduling in [Scheduling::Host, Scheduling::Card] {
        for room in [1, 2] {
            let builder =
                on_rtl().cores([Medium]).scheduling(scheduling).adaptive(quickly(slots(room)));
            let (serving, runtime) = run_phases(builder, &[5000, 450, 5000]);
            assert!(
                serving[0] == "S" && serving[1].ends_with('L') && serving[2] == "S",
                "{scheduling}: {serving:?}"
            );
            // An S core could not have kept up: it takes 1.9 us over each.
            let latest = runtime.stats().latency.max().unwrap();
            assert!(latest < 350_000, "{latest} ns");
        }
    }
}

#[test]
fn fixed_card_only_parks_and_resumes() {
    let (serving, runtime) =
        run_phases(on_rtl().adaptive(quickly(Card::Fixed)), &[5000, 300, 5000]);
    assert_eq!(serving, ["M", "ML", "M"]);
    assert_eq!(runtime.stages().pop().unwrap().slots, [Slot::Serving(1), Slot::Parked(2)]);
}

#[tokio::test(start_paused = true)]
async fn card_on_its_own_thread_waits_out_a_switch() {
    let runtime = on_rtl().cores([Small]).adaptive(quickly(slots(1))).build().unwrap();
    let channel = runtime.channel(Cipher::RoccaS, &KEY).unwrap();
    for _ in 0..4 {
        let done = seal_all(&runtime, &channel, Cipher::RoccaS, &mixed_sizes(150)).await;
        assert!(done.iter().all(|done| done.result.is_ok()));
    }
    assert!(runtime.stages().iter().any(|stage| stage.loads));
    assert!(matches!(runtime.reconfigure(Policy::Fifo, &[Large]), Err(SetupError::Adapting)));
}

#[test]
fn card_schedules_by_default_unless_the_host_has_to() {
    let place = |builder: Builder| builder.build().map(|runtime| runtime.stats().scheduling);
    assert_eq!(place(on_rtl()).unwrap(), Scheduling::Card);
    assert_eq!(place(on_rtl().depth(4)).unwrap(), Scheduling::Host);
    for builder in
        [|| on_rtl().rank(|_| 0), || on_rtl().cores([Cpu, Large])] as [fn() -> Builder; 2]
    {
        assert_eq!(place(builder()).unwrap(), Scheduling::Host);
        let insisting = place(builder().scheduling(Scheduling::Card));
        assert!(matches!(insisting, Err(SetupError::CannotScheduleOnCard)));
    }
}
