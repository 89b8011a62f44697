// All that one core has to itself: its queue of tickets, a FIFO in each direction and its counters.
module flexmesh_slot
  import flexmesh_types::*;
(
    input logic clk,
    input logic rst,
    input logic has_core,
    input key_change_t key_change,

    input logic gets_ticket,
    input ticket_t new_ticket,
    output logic wants_decision,
    input logic gets_decision,
    input ticket_t decided_ticket,

    output logic wants_request,
    output ticket_t next_ticket,
    input logic looks_up,
    input request_t request,

    output logic wants_command,
    output fetch_t next_fetch,
    input logic fetches,
    input logic gets_command,
    input header_t command_header,
    input data_t command_data,

    output logic [276:0] commands_data,
    output logic commands_valid,
    input logic commands_ready,
    input logic [3:0] response_kind,
    input data_t response_data,
    input logic responses_valid,
    output logic responses_ready,

    output logic wants_burst,
    output burst_t next_burst,
    input logic claims_burst,
    output logic result_refused,
    output data_t result_data,
    input logic takes_result,

    output logic [31:0] requests,
    output logic [63:0] busy,
    output logic active
);
  localparam int OUTPUTS = 16;
  // The scheduler commits a request once so few commands are left: late, but before the core starves.
  localparam int FEW_COMMANDS = 4;

  logic [8:0] ticket_count;
  logic has_decision;
  ticket_t queued_ticket, decision;
  assign next_ticket = has_decision ? decision : queued_ticket;
  flexmesh_fifo #(8, TICKETS) tickets (
      .clk, .rst, .push(gets_ticket), .tail(new_ticket), .pop(looks_up && !has_decision),
      .head(queued_ticket), .count(ticket_count)
  );

  logic starts, is_idle, has_fetch, finishes, has_finish;
  flexmesh_sequencer sequencer (
      .clk, .rst, .has_core, .key_change, .is_idle, .starts, .ticket(request.number[7:0]),
      .first_place(request.place), .new_work(request.work), .has_fetch, .fetch(next_fetch),
      .fetches(fetches || finishes)
  );

  logic [6:0] command_count;
  header_t own_header;
  flexmesh_fifo #(277, SLOT_BEATS) commands (
      .clk, .rst, .push(gets_command || has_finish),
      .tail({has_finish ? own_header : command_header, command_data}),
      .pop(commands_valid && (commands_ready || !has_core)), .head(commands_data),
      .count(command_count)
  );
  assign commands_valid = command_count != '0;

  // A seal's FINISH has no data, so it takes no turn at the feeder, which then keeps up with the link.
  logic has_room, is_bare;
  // One more command may be on its way.
  assign has_room = command_count < 7'(SLOT_BEATS - 1);
  assign is_bare = next_fetch.header.op == OP_FINISH && !next_fetch.from_buffer;
  assign wants_command = has_fetch && has_room && !is_bare;
  assign finishes = has_fetch && has_room && is_bare;

  logic [6:0] result_count;
  logic gets_result;
  assign gets_result = responses_valid && responses_ready && response_kind != KIND_KEY_DESTROYED;
  flexmesh_fifo #(257, SLOT_BEATS) results (
      .clk, .rst, .push(gets_result), .tail({response_kind == KIND_FAIL, response_data}),
      .pop(takes_result), .head({result_refused, result_data}), .count(result_count)
  );
  assign responses_ready = result_count < 7'(SLOT_BEATS);

  // Where the results of the started requests go.
  logic [4:0] output_count;
  logic [31:0] output_number;
  span_t output_span;
  flexmesh_fifo #(32 + $bits(span_t), OUTPUTS) outputs (
      .clk, .rst, .push(starts), .tail({request.number, request.output_span}),
      .pop(claims_burst && next_burst.ends_request), .head({output_number, output_span}),
      .count(output_count)
  );
  logic is_free, has_ticket;
  assign is_free = is_idle && !starts && output_count < 5'(OUTPUTS);
  assign has_ticket = has_decision || ticket_count != '0;
  assign wants_request = is_free && has_ticket;
  assign wants_decision = is_free && !has_ticket && command_count <= 7'(FEW_COMMANDS);

  // A burst ends at a multiple of 512 bytes, and starts only once all its data is here.
  beats_t claimed, unclaimed;
  logic [6:0] at_hand;
  logic [4:0] to_boundary;
  always_comb begin
    unclaimed = output_span.beats - claimed;
    next_burst.number = output_number;
    next_burst.offset = output_span.offset + offset_t'(claimed);
    to_boundary = 5'd16 - 5'(next_burst.offset[3:0]);
    next_burst.ends_request = unclaimed <= 14'(to_boundary);
    next_burst.beats = next_burst.ends_request ? unclaimed[4:0] : to_boundary;
  end
  assign wants_burst = output_count != '0 && at_hand >= 7'(next_burst.beats);

  logic is_busy, wanted_decision;
  assign is_busy = has_core && (commands_valid || !commands_ready) &&
      (responses_ready || !responses_valid);
  assign active = wants_request || starts || has_fetch || gets_command || has_finish ||
      commands_valid || wants_burst || wants_decision != wanted_decision;

  always_ff @(posedge clk) begin
    has_decision <= gets_decision || (has_decision && !looks_up);
    if (gets_decision) decision <= decided_ticket;
    wanted_decision <= wants_decision;
    starts <= looks_up;
    has_finish <= finishes;
    own_header <= next_fetch.header;
    at_hand <= at_hand + 7'(gets_result) - (claims_burst ? 7'(next_burst.beats) : '0);
    if (claims_burst) claimed <= next_burst.ends_request ? '0 : claimed + 14'(next_burst.beats);
    if (gets_result && response_kind != KIND_MESSAGE) requests <= requests + 1;
    if (is_busy) busy <= busy + 1;
    if (rst) {has_decision, starts, has_finish, at_hand, claimed, requests, busy} <= '0;
  end
endmodule
