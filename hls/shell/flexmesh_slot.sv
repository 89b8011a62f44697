// All that one core has to itself: its queue of tickets, a FIFO in each direction and its counters.
module flexmesh_slot
  import flexmesh_interface::*;
  import flexmesh_types::*;
#(
    parameter bit HAS_TASKS = 1
) (
    input logic clk,
    input logic rst,
    input logic [15:0] identity,
    input logic one_task,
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
    input context_t response_context,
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
    output logic [31:0] key_switches,
    output logic [63:0] busy,
    output logic active
);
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

  // Once the identity is a constant, synthesis keeps only the parts for that kind of core.
  // With no path from an input, the logic behind these registers is simulated once a cycle.
  logic has_core, has_tasks;
  logic [1:0] size;
  assign has_core = identity != '0;
  always_ff @(posedge clk) begin
    has_tasks <= HAS_TASKS &&
        (32'(identity[15:8]) == CIPHER_AES_BLOCK || 32'(identity[15:8]) == CIPHER_SM4);
    size <= identity[1:0];
  end

  logic starts, is_idle, has_fetch, has_plain_fetch, has_task_fetch;
  logic finishes, has_finish;
  fetch_t plain_fetch, task_fetch;
  flexmesh_sequencer sequencer (
      .clk, .rst, .has_core(has_core && !has_tasks), .key_change, .is_idle,
      .starts(starts && !has_tasks), .ticket(request.number[7:0]), .first_place(request.place),
      .new_work(request.work), .has_fetch(has_plain_fetch), .fetch(plain_fetch),
      .fetches((fetches || finishes) && has_plain_fetch)
  );

  // Beside a block core, all that the sequencer does is to wipe the FIFO.
  assign has_fetch = has_plain_fetch || (has_tasks && has_task_fetch);
  always_comb begin
    next_fetch = has_tasks && !has_plain_fetch ? task_fetch : plain_fetch;
    if (has_tasks && has_plain_fetch) next_fetch.header.op = OP_FILLER;
  end

  logic [6:0] command_count;
  logic has_command, is_filler;
  header_t own_header;
  flexmesh_fifo #(277, SLOT_BEATS) commands (
      .clk, .rst, .push(gets_command || has_finish),
      .tail({has_finish ? own_header : command_header, command_data}),
      .pop(has_command && (commands_ready || !has_core || is_filler)), .head(commands_data),
      .count(command_count)
  );
  assign has_command = command_count != '0;
  assign is_filler = HAS_TASKS && commands_data[272:269] == OP_FILLER;
  assign commands_valid = has_command && !is_filler;

  // A seal's FINISH has no data, so it takes no turn at the feeder, which then keeps up with the link.
  logic has_room, is_bare;
  // One more command may be on its way.
  assign has_room = command_count < 7'(SLOT_BEATS - 1);
  assign is_bare = next_fetch.header.op == OP_FINISH && !next_fetch.from_buffer;
  assign wants_command = has_fetch && has_room && !is_bare;
  assign finishes = has_fetch && has_room && is_bare;

  logic gets_result, has_output_room, takes_plain_result, wants_plain_burst;
  burst_t plain_burst;
  logic [256:0] plain_result;
  assign gets_result = responses_valid && responses_ready && response_kind != KIND_KEY_DESTROYED;
  flexmesh_results results (
      .clk, .rst, .starts(starts && !has_tasks), .number(request.number),
      .span(request.output_span), .has_output_room, .has_room(takes_plain_result),
      .gets_result(gets_result && !has_tasks),
      .new_result({response_kind == KIND_FAIL, response_data}), .wants_burst(wants_plain_burst),
      .next_burst(plain_burst), .claims_burst(claims_burst && !has_tasks), .result(plain_result),
      .takes_result(takes_result && !has_tasks)
  );

  logic has_free_context, has_requests, tasks_active, takes_task_result, wants_task_burst;
  burst_t task_burst;
  logic [256:0] task_result;
  if (HAS_TASKS) begin : with_tasks
    logic begins, ends;
    context_t new_context, ended_context;
    assign begins = starts && has_tasks;
    flexmesh_contexts contexts (
        .clk, .rst(rst || !has_tasks), .size, .one_task, .key_change, .has_free_context,
        .starts(begins), .ticket(request.number[7:0]), .first_place(request.place),
        .new_work(request.work), .new_context, .has_fetch(has_task_fetch), .fetch(task_fetch),
        .fetches((fetches || finishes) && !has_plain_fetch),
        .gets_message(gets_result && response_kind == KIND_MESSAGE), .response_context, .ends,
        .ended_context, .has_requests, .active(tasks_active)
    );
    flexmesh_gatherer gatherer (
        .clk, .rst(rst || !has_tasks), .starts(begins), .new_context, .number(request.number),
        .first_offset(request.output_span.offset), .has_room(takes_task_result),
        .gets_result(gets_result && has_tasks), .response_context, .response_kind, .response_data,
        .wants_burst(wants_task_burst), .next_burst(task_burst), .claims_burst,
        .result(task_result), .takes_result, .ends, .ended_context
    );
  end else begin : without_tasks
    assign {has_free_context, has_requests, tasks_active, has_task_fetch, task_fetch} = '0;
    assign {takes_task_result, wants_task_burst, task_burst, task_result} = '0;
    wire unused = &{size, one_task, response_context};
  end
  assign responses_ready = has_tasks ? takes_task_result : takes_plain_result;
  assign wants_burst = has_tasks ? wants_task_burst : wants_plain_burst;
  assign next_burst = has_tasks ? task_burst : plain_burst;
  assign {result_refused, result_data} = has_tasks ? task_result : plain_result;

  logic is_free, has_ticket;
  assign is_free = is_idle && !starts && (has_tasks ? has_free_context : has_output_room);
  assign has_ticket = has_decision || ticket_count != '0;
  assign wants_request = is_free && has_ticket;
  assign wants_decision = is_free && !has_ticket && command_count <= 7'(FEW_COMMANDS);

  logic is_busy, wanted_decision;
  assign is_busy = has_tasks ? has_requests :
      has_core && (commands_valid || !commands_ready) && (responses_ready || !responses_valid);
  assign active = wants_request || starts || has_fetch || gets_command || has_finish ||
      has_command || wants_burst || wants_decision != wanted_decision || tasks_active;

  always_ff @(posedge clk) begin
    has_decision <= gets_decision || (has_decision && !looks_up);
    if (gets_decision) decision <= decided_ticket;
    wanted_decision <= wants_decision;
    starts <= looks_up;
    has_finish <= finishes;
    own_header <= next_fetch.header;
    if (gets_result && response_kind != KIND_MESSAGE) requests <= requests + 1;
    if (gets_command && command_header.op == OP_LOAD_KEY) key_switches <= key_switches + 1;
    if (is_busy) busy <= busy + 1;
    if (rst) {has_decision, starts, has_finish, requests, key_switches, busy} <= '0;
  end
endmodule
