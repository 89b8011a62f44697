// The payload buffer and the table of requests, which all slots share. In a cycle, one slot may
// look up its next request, and one may have a command completed with its data.
module flexmesh_feeder
  import flexmesh_types::*;
#(
    parameter int SLOTS = 2
) (
    input logic clk,
    input logic rst,

    input logic takes_checked,
    input request_t admitted,
    input logic frame_beat_arrives,
    input beats_t arrival_place,
    input data_t read_data,

    input logic [SLOTS-1:0] wants_request,
    input logic [SLOTS*8-1:0] next_ticket,
    output logic [SLOTS-1:0] looks_up,
    // A cycle after the look-up.
    output request_t request,

    input logic [SLOTS-1:0] wants_command,
    input logic [SLOTS*64-1:0] next_fetch,
    output logic [SLOTS-1:0] fetches,
    // A cycle after the fetch.
    output logic [SLOTS-1:0] gets_command,
    output header_t command_header,
    output data_t command_data,

    output logic reads_key,
    output key_t read_key,
    input data_t key_data,
    input logic [5:0] key_bytes,

    output logic frees,
    output ticket_t freed_ticket
);
  request_t requests[TICKETS];
  data_t buffer[BUFFER_BEATS];

  logic any_looks_up, any_fetches;
  slot_t looking, fetching;
  flexmesh_arbiter #(SLOTS) look_ups (
      .clk, .rst, .wants(wants_request), .has_room(1'b1), .grants(any_looks_up), .chosen(looking)
  );
  flexmesh_arbiter #(SLOTS) commands (
      .clk, .rst, .wants(wants_command), .has_room(1'b1), .grants(any_fetches), .chosen(fetching)
  );
  assign looks_up = SLOTS'(any_looks_up) << looking;
  assign fetches = SLOTS'(any_fetches) << fetching;

  fetch_t fetch;
  assign fetch = next_fetch[fetching*64+:$bits(fetch_t)];
  assign reads_key = any_fetches && fetch.header.op == OP_LOAD_KEY;
  assign read_key = fetch.place[7:0];
  assign frees = any_fetches && fetch.ends_frame;
  assign freed_ticket = fetch.ticket;

  header_t header;
  data_t buffer_data;
  always_ff @(posedge clk) begin
    if (takes_checked) requests[admitted.number[7:0]] <= admitted;
    if (any_looks_up) request <= requests[next_ticket[looking*8+:8]];
    if (frame_beat_arrives) buffer[arrival_place] <= read_data;
    if (fetch.from_buffer) buffer_data <= buffer[fetch.place];
    else buffer_data <= '0;
    header <= fetch.header;
    gets_command <= rst ? '0 : fetches;
  end

  always_comb begin
    command_header = header;
    if (header.op == OP_LOAD_KEY) command_header.bit_count = {key_bytes, 3'b0};
  end
  assign command_data = buffer_data | key_data;
endmodule
