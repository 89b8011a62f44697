// Turns one slot's requests into the commands of docs/cores.md.
module flexmesh_sequencer
  import flexmesh_types::*;
(
    input logic clk,
    input logic rst,
    input logic has_core,
    input key_change_t key_change,

    output logic is_idle,
    input logic starts,
    input ticket_t ticket,
    input beats_t first_place,
    input work_t new_work,

    output logic has_fetch,
    output fetch_t fetch,
    input logic fetches
);
  work_t work;
  ticket_t own_ticket;
  beats_t place;
  logic [3:0] op;
  logic is_working;

  // The key that the core will hold once it has taken all commands so far.
  logic has_key;
  key_t key;
  // Keys pass through the slot's FIFO, so a wipe fills all of it with DESTROY_KEY.
  logic [6:0] destroys_due;

  logic more_associated, more_message;
  assign more_associated = work.associated_bytes > 32;
  assign more_message = work.message_bits > 256;
  assign has_fetch = is_working || destroys_due != '0;
  assign is_idle = !has_fetch;

  logic [3:0] start_op, after_associated, next_op;
  assign start_op = work.opens ? OP_OPEN : OP_SEAL;
  assign after_associated = work.message_bits != '0 ? OP_MESSAGE : OP_FINISH;

  always_comb begin
    case (op)
      OP_LOAD_KEY: next_op = start_op;
      OP_ASSOCIATED: next_op = more_associated ? OP_ASSOCIATED : after_associated;
      OP_MESSAGE: next_op = more_message ? OP_MESSAGE : OP_FINISH;
      default: next_op = work.associated_bytes != '0 ? OP_ASSOCIATED : after_associated;
    endcase
  end

  always_comb begin
    fetch = '0;
    fetch.header.op = OP_DESTROY_KEY;
    if (is_working) begin
      fetch.header.op = op;
      fetch.header.variant = work.variant;
      fetch.ticket = own_ticket;
      fetch.place = op == OP_LOAD_KEY ? 14'(work.key) : place;
      fetch.from_buffer = op != OP_LOAD_KEY && (op != OP_FINISH || work.opens);
      fetch.ends_frame = work.opens ? op == OP_FINISH : next_op == OP_FINISH;
      case (op)
        OP_ASSOCIATED:
        fetch.header.bit_count = more_associated ? 256 : {work.associated_bytes[5:0], 3'b0};
        OP_MESSAGE: fetch.header.bit_count = more_message ? 256 : work.message_bits[8:0];
        OP_FINISH: fetch.header.bit_count = {work.tag_bytes, 3'b0};
        default: fetch.header.bit_count = {work.nonce_bytes, 3'b0};
      endcase
    end
  end

  always_ff @(posedge clk) begin
    if (fetches && !is_working) begin
      destroys_due <= destroys_due - 1'b1;
      has_key <= 1'b0;
    end
    if (fetches && is_working) begin
      if (op != OP_LOAD_KEY) place <= place + 1'b1;
      op <= next_op;
      case (op)
        OP_LOAD_KEY: {has_key, key} <= {1'b1, work.key};
        OP_ASSOCIATED: work.associated_bytes <= work.associated_bytes - 19'd32;
        OP_MESSAGE: work.message_bits <= work.message_bits - 22'd256;
        OP_FINISH: is_working <= 1'b0;
        default: ;
      endcase
    end
    if (starts) begin
      is_working <= 1'b1;
      work <= new_work;
      own_ticket <= ticket;
      place <= first_place;
      if (!has_key || key != new_work.key || destroys_due != '0) op <= OP_LOAD_KEY;
      else op <= new_work.opens ? OP_OPEN : OP_SEAL;
    end
    if (key_change.flushes) destroys_due <= 7'(SLOT_BEATS);
    if (rst || !has_core || (key_change.valid && key_change.key == key)) has_key <= 1'b0;
    if (rst) {is_working, destroys_due} <= '0;
  end
endmodule
