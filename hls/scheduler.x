// The six policies of docs/scheduling.md over 256 waiting requests.
//
// Requests stand in the order of their arrival, and each bit of their tiers and marks is a set of
// places. So the least rank is found by narrowing a set once for each bit, and ties go to the
// lowest place, with no comparator. A decision takes two cycles.
//
// The shell keeps each request's size and time of arrival in RAM, by its entry: its number modulo
// 256. When a setting changes, all requests go round once and are sorted into their queues afresh.

import logic;
import places;

type Set = places::Set;
type Size = u19;
type Time = u32;
type Slot = u4;
type Slots = u16;
// A slot under round-robin, a tier under the policies that split by size, and otherwise 0.
type Queue = u4;
// A kind of core's place among those in use, smallest first.
type Tier = u2;
type Rank = u5;
// What a choice narrows by: a request's slot under round-robin, and otherwise its rank.
type Mark = u5;

enum Policy : u3 {
    ROUND_ROBIN = 0,
    FIFO = 1,
    SIZE_SPLIT = 2,
    STEAL = 3,
    PRIORITY = 4,
    MATCH = 5,
}

struct Settings {
    policy: Policy,
    window: u9,
    age: Time,
    lower_threshold: Size,
    upper_threshold: Size,
    slots: Slots,
    // Two bits for each slot.
    tiers: u32,
}

// What holds in a cycle.
pub struct Command {
    settings: Settings,
    settings_change: bool,
    now: Time,
    // The slots that want a request. A slot that has been given one must stop wanting for a cycle.
    wants: Slots,
    // How many requests have been written to the RAM.
    arrived: u9,
    // What the RAM holds for the last response's `next_entry` and `young_entry`.
    next_size: Size,
    next_arrival: Time,
    young_arrival: Time,
}

pub struct Response {
    is_active: bool,
    next_entry: u8,
    young_entry: u8,
    admits: bool,
    admitted_rank: Rank,
    decides: bool,
    decided_entry: u8,
    decided_slot: Slot,
}

// A decision between its two cycles.
struct Choice { is_open: bool, slot: Slot, queue: Queue, narrows: bool, wanted: Mark, among: Set }

struct Registers {
    waiting: Set,
    // Under `priority`, the first `window` of each queue. Otherwise all.
    in_window: Set,
    marks: Set[5],
    tiers: Set[2],
    lengths: u9[16],
    // How many of the latest places are not yet eligible.
    young: u9,
    admitted: u9,
    // The slots whose turn is still to come in this round of round-robin.
    later_slots: Slots,
    served: Slots,
    choice: Choice,
    must_sort: bool,
    // How many places are still to go round.
    unsorted: u9,
}

fn tier_of(settings: Settings, slot: Slot) -> Tier { (settings.tiers >> (slot ++ u1:0)) as Tier }

fn splits(policy: Policy) -> bool {
    policy == Policy::SIZE_SPLIT || policy == Policy::STEAL || policy == Policy::PRIORITY
}

fn own_queue(settings: Settings, slot: Slot) -> Queue {
    if settings.policy == Policy::ROUND_ROBIN {
        slot
    } else if splits(settings.policy) {
        tier_of(settings, slot) as Queue
    } else {
        Queue:0
    }
}

// max(0, floor((8000 - size) / 500))
fn rank_of(size: Size) -> Rank {
    for (rank, found) in u32:1..u32:17 {
        if size <= (u32:8000 - u32:500 * rank) as Size { rank as Rank } else { found }
    }(Rank:0)
}

fn in_tier(r: Registers, tier: Tier) -> Set {
    r.waiting & places::with_bit(r.tiers[0], tier[0:1]) & places::with_bit(r.tiers[1], tier[1:2])
}

// Keeps those whose marks agree longest with the wanted one, from the top bit down.
fn narrow<FROM: u32, BITS: u32>(r: Registers, choice: Choice) -> Set {
    for (step, set) in u32:0..BITS {
        let agreeing = places::with_bit(r.marks[FROM - step], choice.wanted[FROM - step+:u1]);
        places::prefer(set, agreeing, choice.narrows)
    }(choice.among)
}

// The first cycle: which slot chooses, from which queue, and who competes.
fn open_choice(r: Registers, settings: Settings, idle: Slots) -> Choice {
    let policy = settings.policy;
    let has_requests = for (queue, flags) in u32:0..u32:16 {
        (r.lengths[queue] != u9:0) ++ flags[1:]
    }(u16:0);
    let (has_own, tiers) = for (slot, (has_own, tiers)) in u32:0..u32:16 {
        let own = (has_requests & u16:1 << own_queue(settings, slot as Slot)) != u16:0;
        (own ++ has_own[1:], tiers | settings.slots[slot+:u1] as u4 << tier_of(settings, slot as Slot))
    }((Slots:0, u4:0));
    let steals = (idle & has_own) == Slots:0;
    let may_steal = (policy == Policy::STEAL || policy == Policy::PRIORITY) && r.waiting != Set:0;
    let slot = !places::lowest(rev(if steals { idle } else { idle & has_own }));

    let head = places::oldest(r.waiting);
    let head_queue = places::contains(r.tiers[1], head) ++ places::contains(r.tiers[0], head);
    let queue = if steals { head_queue as Queue } else { own_queue(settings, slot) };

    let is_priority = policy == Policy::PRIORITY;
    let end = if is_priority { u10:256 - r.young as u10 } else { head as u10 + settings.window as u10 };
    let competing = places::below(end) & r.in_window;
    let is_match = policy == Policy::MATCH && (tiers & (tiers - u4:1)) != u4:0;
    let in_turn = policy == Policy::ROUND_ROBIN;
    let members = in_tier(r, logic::gate(!in_turn, queue[:2]));
    let by_rank = !steals && (is_priority || is_match) && (members & competing) != Set:0;
    // A higher rank is a smaller size.
    let wants_smallest = is_match && tiers >> tier_of(settings, slot) > u4:1;
    let choice = Choice {
        is_open: idle != Slots:0 && (!steals || may_steal),
        slot,
        queue,
        narrows: by_rank || in_turn,
        wanted: if in_turn { slot as Mark } else { logic::gate(wants_smallest, Mark:31) },
        among: members & if by_rank { competing } else { !Set:0 },
    };
    Choice { among: narrow<u32:4, u32:2>(r, choice), ..choice }
}

// The second cycle: the winner leaves, and the next of its queue enters the window.
fn close_choice(r: Registers) -> (Registers, places::Place) {
    let winner = places::oldest(narrow<u32:2, u32:3>(r, r.choice));
    let behind = in_tier(r, r.choice.queue[:2]) & !r.in_window;
    let next = Registers {
        waiting: r.waiting & if r.choice.is_open { !places::only(winner) } else { !Set:0 },
        in_window: r.in_window | logic::gate(r.choice.is_open, places::only_oldest(behind)),
        ..r
    };
    (next, winner)
}

fn next_in_turn(r: Registers, slots: Slots) -> Slot {
    let later = slots & r.later_slots;
    places::lowest(if later != Slots:0 { later } else { slots })
}

fn queue_of(r: Registers, command: Command) -> Queue {
    let settings = command.settings;
    if settings.policy == Policy::ROUND_ROBIN {
        next_in_turn(r, settings.slots)
    } else if splits(settings.policy) {
        (command.next_size > settings.lower_threshold) as Queue +
        (command.next_size > settings.upper_threshold) as Queue
    } else {
        Queue:0
    }
}

fn is_old(command: Command, arrival: Time) -> bool { command.now - arrival >= command.settings.age }

// If `moves`, fills the highest place: with the next request if `waits`, or else with a gap.
fn enter(r: Registers, command: Command, moves: bool, waits: bool) -> Registers {
    let queue = queue_of(r, command);
    let in_turn = command.settings.policy == Policy::ROUND_ROBIN;
    let mark = if in_turn { queue as Mark } else { rank_of(command.next_size) };
    let enters = moves && waits;
    let lengths = for (i, lengths) in u32:0..u32:16 {
        let gains = enters && queue == i as Queue;
        let loses = r.choice.is_open && r.choice.queue == i as Queue;
        let step = if gains == loses { u9:0 } else if gains { u9:1 } else { u9:0x1ff };
        update(lengths, i, r.lengths[i] + step)
    }(r.lengths);
    let tier_length = if queue[1:2] { lengths[2] } else if queue[0:1] { lengths[1] } else { lengths[0] };
    Registers {
        waiting: places::make_room(r.waiting, moves, waits),
        in_window: places::make_room(
            r.in_window, moves,
            command.settings.policy != Policy::PRIORITY || tier_length <= command.settings.window),
        marks: for (bit, marks) in u32:0..u32:5 {
            update(marks, bit, places::make_room(r.marks[bit], moves, mark[bit+:u1]))
        }(r.marks),
        tiers: [
            places::make_room(r.tiers[0], moves, !in_turn && queue[0:1]),
            places::make_room(r.tiers[1], moves, !in_turn && queue[1:2]),
        ],
        lengths,
        later_slots: if enters && in_turn { Slots:0xfffe << queue } else { r.later_slots },
        ..r
    }
}

// Eligibility follows arrival, so only the oldest of the young has to be watched.
fn count_young(r: Registers, command: Command, moves: bool, waits: bool) -> u9 {
    let ages = r.young != u9:0 && r.unsorted == u9:0 && is_old(command, command.young_arrival);
    let young = if r.waiting == Set:0 { u9:0 } else { r.young - ages as u9 };
    let is_young = young != u9:0 || (waits && !is_old(command, command.next_arrival));
    young + (moves && is_young && young != u9:256) as u9
}

fn step(r: Registers, command: Command) -> (Registers, Response) {
    let must_sort = r.must_sort || command.settings_change;
    let sorts = r.unsorted != u9:0;
    let begins_sort = must_sort && !sorts && !r.choice.is_open;
    let idle = command.wants & command.settings.slots & !r.served;
    let choice = open_choice(r, command.settings, idle);
    let opens = choice.is_open && !r.choice.is_open && !must_sort && !sorts;
    // The places stand still between a decision's two cycles.
    let admits = !must_sort && !sorts && !opens && r.admitted != command.arrived;
    let (moves, waits) = (admits || sorts, admits || r.waiting[0:1]);
    let (closed, winner) = close_choice(r);
    let entered = enter(closed, command, moves, waits);
    let next = Registers {
        lengths: if begins_sort { zero!<u9[16]>() } else { entered.lengths },
        young: if begins_sort { u9:0 } else { count_young(r, command, moves, waits) },
        admitted: r.admitted + admits as u9,
        served: (r.served & command.wants) | (opens as Slots << choice.slot),
        choice: Choice { is_open: opens, ..choice },
        must_sort: must_sort && !begins_sort,
        unsorted: if begins_sort { u9:256 } else { r.unsorted - sorts as u9 },
        ..entered
    };
    let next_entry = (next.admitted - next.unsorted) as u8;
    let response = Response {
        is_active: moves || must_sort || opens || r.choice.is_open || next.young != u9:0,
        next_entry,
        young_entry: next_entry - next.young as u8,
        admits,
        admitted_rank: rank_of(command.next_size),
        decides: r.choice.is_open,
        decided_entry: r.admitted as u8 + winner,
        decided_slot: r.choice.slot,
    };
    (next, response)
}

// It takes a command and gives a response in every cycle.
pub proc Scheduler {
    commands: chan<Command> in;
    responses: chan<Response> out;

    config(commands: chan<Command> in, responses: chan<Response> out) { (commands, responses) }

    init { zero!<Registers>() }

    next(r: Registers) {
        let (token_after, command) = recv(join(), commands);
        let (next, response) = step(r, command);
        send(token_after, responses, response);
        next
    }
}
