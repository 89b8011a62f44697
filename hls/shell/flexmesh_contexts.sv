// Feeds a block core with a request in each of its contexts.
//
// The contexts share one stream, so a command is sent only when the core can take it at once.
module flexmesh_contexts
  import flexmesh_steps::*;
  import flexmesh_types::*;
(
    input logic clk,
    input logic rst,
    // The core has 2 ** size units.
    input logic [1:0] size,
    input logic one_task,
    input key_change_t key_change,

    // A request may start in the cycle after this is high.
    output logic has_free_context,
    input logic starts,
    input ticket_t ticket,
    input beats_t first_place,
    input work_t new_work,
    output context_t new_context,

    output logic has_fetch,
    output fetch_t fetch,
    input logic fetches,

    input logic gets_message,
    input context_t response_context,
    input logic ends,
    input context_t ended_context,

    output logic has_requests,
    output logic active
);
  // The beats of message that a context of the core has room for.
  localparam logic [1:0] CREDITS = 3;
  // From one LOAD_KEY or DESTROY_KEY to the next. The key expander needs 58 cycles at most.
  localparam logic [5:0] KEY_PAUSE = 60;

  step_t steps[CONTEXTS];
  // A context is busy until its results have left, and working while it has commands to send.
  logic [CONTEXTS-1:0] is_busy, is_working, needs_key;
  // Whether its next command is whole blocks of message. Any other waits for the earlier results.
  logic [CONTEXTS-1:0] streams;
  logic [CONTEXTS-1:0][1:0] unanswered;
  // Whether the core may hold a key in it, and whether a wipe has asked for that to go.
  logic [CONTEXTS-1:0] is_dirty, is_doomed;
  logic [5:0] pause;

  // The first contexts are one of each unit.
  logic [CONTEXTS-1:0] is_free, was_free;
  logic [4:0] usable;
  assign usable = (one_task ? 5'd1 : 5'd4) << size;
  assign is_free = ~({CONTEXTS{1'b1}} << usable) & ~is_busy & ~is_doomed;
  assign has_free_context = is_free != '0;

  logic is_hit;
  flexmesh_placer placer (
      .clk, .rst, .changes_entry(key_change.valid), .changed_key(key_change.key), .is_doomed,
      .starts, .key(new_work.key), .is_free(was_free), .chosen(new_context), .is_hit
  );

  logic [CONTEXTS-1:0] can_send;
  always_comb begin
    can_send = is_working & ~needs_key;
    if (can_send != '0)
      for (int c = 0; c < CONTEXTS; c++)
        if (streams[c] ? unanswered[c] == CREDITS : unanswered[c] != '0) can_send[c] = 1'b0;
  end

  // The expander has turns of its own, or a busy context would decide who is next for it.
  logic has_room, changes_key, sends;
  context_t rekeyed, sender, turn;
  // A start needs the write port of `steps`.
  assign has_room = !has_fetch && !starts;
  flexmesh_arbiter #(CONTEXTS) key_turns (
      .clk, .rst, .wants(needs_key | (is_doomed & ~is_busy)), .has_room(has_room && pause == '0),
      .grants(changes_key), .chosen(rekeyed)
  );
  flexmesh_arbiter #(CONTEXTS) command_turns (
      .clk, .rst, .wants(can_send), .has_room(has_room && !changes_key), .grants(sends),
      .chosen(sender)
  );
  assign turn = changes_key ? rekeyed : sender;

  logic takes_step, destroys;
  step_t step, next;
  assign destroys = changes_key && !is_busy[turn];
  assign takes_step = sends || (changes_key && is_busy[turn]);
  always_comb begin
    {step, next} = '0;
    if (takes_step) begin
      step = steps[turn];
      next = next_step(step);
    end
  end

  assign has_requests = is_busy != '0;
  assign active = has_requests || is_doomed != '0 || pause != '0;

  always_ff @(posedge clk) begin
    if (rst) begin
      {is_busy, is_working, needs_key, is_dirty, is_doomed} <= '0;
      {streams, unanswered, pause, has_fetch} <= '0;
    end else begin
      was_free <= is_free;
      if (starts || takes_step)
        steps[starts ? new_context : turn] <=
            starts ? first_step(new_work, ticket, first_place, is_hit) : next;

      has_fetch <= takes_step || destroys || (has_fetch && !fetches);
      if (takes_step) fetch <= fetch_for(step, next.op, turn);
      if (destroys) fetch <= destroying(turn);
      if (changes_key) pause <= KEY_PAUSE;
      else if (pause != '0) pause <= pause - 1'b1;

      for (int c = 0; c < CONTEXTS; c++) begin
        logic begins, moves;
        begins = starts && new_context == context_t'(c);
        moves = takes_step && turn == context_t'(c);
        if (begins) begin
          {is_busy[c], is_working[c], is_dirty[c]} <= '1;
          needs_key[c] <= !is_hit;
        end
        if (moves) begin
          is_working[c] <= step.op != OP_FINISH;
          needs_key[c] <= 1'b0;
          streams[c] <= next.op == OP_MESSAGE &&
              (next.work.message_bits >= 256 || next.work.message_bits == 128);
        end
        unanswered[c] <= unanswered[c] + 2'(moves && step.op == OP_MESSAGE) -
            2'(gets_message && response_context == context_t'(c));
        if (ends && ended_context == context_t'(c)) is_busy[c] <= 1'b0;
        if (key_change.flushes && (is_dirty[c] || begins)) is_doomed[c] <= 1'b1;
        if (destroys && turn == context_t'(c)) {is_dirty[c], is_doomed[c]} <= '0;
      end
    end
  end
endmodule
