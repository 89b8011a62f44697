// Prefetches descriptors from the submission ring, and checks them.
module flexmesh_descriptors
  import flexmesh_interface::*;
  import flexmesh_types::*;
#(
    parameter int SLOTS = 2
) (
    input logic clk,
    input logic rst,
    input logic [15:0] doorbell,
    input offset_t submission_ring,
    input logic [15:0] ring_mask,
    input offset_t window_beats,
    input logic [SLOTS*16-1:0] slot_identity,
    input logic [7:0] scheduled_cipher,

    output logic wants_descriptors,
    output span_t descriptor_span,
    input logic reads_descriptors,

    input logic descriptor_arrives,
    input logic read_failed,
    input data_t read_data,

    output key_t checked_key,
    input logic has_checked_key,

    output logic has_checked,
    output checked_t checked,
    input logic takes_checked,
    output logic descriptors_active
);
  // Enough for a round trip of the smallest requests.
  localparam int DEPTH = 64;

  logic [15:0] asked, taken, unasked;
  logic [4:0] to_boundary;
  assign unasked = doorbell - asked;
  assign to_boundary = 5'd16 - 5'(asked[3:0]);
  assign wants_descriptors = unasked != '0 && asked - taken <= 16'(DEPTH - 16);
  assign descriptor_span.offset = submission_ring + offset_t'({asked & ring_mask});
  assign descriptor_span.beats = unasked < 16'(to_boundary) ? 14'(unasked) : 14'(to_boundary);

  descriptor_t descriptor;
  logic has_descriptor, is_unreadable;
  assign checked_key = descriptor.key[7:0];

  beats_t associated_beats, message_beats;
  logic [32:0] total_bytes;
  logic [27:0] message_offset;
  logic fits_slot, fits_lengths, fits_window;
  checked_t verdict;
  always_comb begin
    associated_beats = 14'((descriptor.associated_bytes + 31) >> 5);
    message_beats = 14'((descriptor.message_bits + 255) >> 8);
    message_offset = 28'(descriptor.frame[31:5]) + 28'(associated_beats) + 1'b1;
    total_bytes = 33'(descriptor.associated_bytes) + ((33'(descriptor.message_bits) + 7) >> 3);

    fits_lengths = total_bytes <= 33'(LIMIT_REQUEST_BYTES) && descriptor.opens <= 1 &&
        descriptor.variant <= 15 && descriptor.nonce_bytes <= 32 && descriptor.tag_bytes <= 32 &&
        {descriptor.second_key, descriptor.second_variant} == '0 &&
        {descriptor.cipher_offset, descriptor.reserved} == '0;
    fits_window = descriptor.frame[4:0] == '0 &&
        message_offset + 28'(message_beats) < 28'(window_beats);
    verdict.is_scheduled = 32'(descriptor.slot) == LIMIT_ANY_SLOT;
    fits_slot = verdict.is_scheduled && descriptor.cipher == scheduled_cipher;
    for (int slot = 0; slot < SLOTS; slot++)
      if (descriptor.slot == 8'(slot)) fits_slot = descriptor.cipher == slot_identity[slot*16+8+:8];

    if (is_unreadable) verdict.status = 3'(STATUS_DMA_ERROR);
    else if (!fits_lengths) verdict.status = 3'(STATUS_BAD_LENGTH);
    else if (!fits_slot || descriptor.cipher == '0) verdict.status = 3'(STATUS_BAD_SLOT);
    else if (32'(descriptor.key) >= LIMIT_KEYS || !has_checked_key)
      verdict.status = 3'(STATUS_BAD_KEY);
    else if (!fits_window) verdict.status = 3'(STATUS_BAD_ADDRESS);
    else verdict.status = 3'(STATUS_DONE);

    verdict.slot = descriptor.slot[3:0];
    verdict.input_span.offset = descriptor.frame[31:5];
    verdict.input_span.beats = associated_beats + message_beats + 14'(descriptor.opens[0]) + 1'b1;
    verdict.output_span.offset = message_offset[26:0];
    verdict.output_span.beats = message_beats + 1'b1;
    verdict.work.associated_bytes = descriptor.associated_bytes[18:0];
    verdict.work.message_bits = descriptor.message_bits[21:0];
    verdict.work.key = checked_key;
    verdict.work.opens = descriptor.opens[0];
    verdict.work.variant = descriptor.variant[3:0];
    verdict.work.nonce_bytes = descriptor.nonce_bytes[5:0];
    verdict.work.tag_bytes = descriptor.tag_bytes[5:0];
  end

  logic [6:0] count;
  flexmesh_fifo #($bits(checked_t), DEPTH) fifo (
      .clk, .rst, .push(has_descriptor), .tail(verdict), .pop(takes_checked), .head(checked), .count
  );
  assign has_checked = count != '0;
  assign descriptors_active = wants_descriptors || has_descriptor;

  always_ff @(posedge clk) begin
    if (reads_descriptors) asked <= asked + 16'(descriptor_span.beats);
    if (takes_checked) taken <= taken + 1'b1;
    has_descriptor <= descriptor_arrives;
    if (descriptor_arrives) begin
      descriptor <= read_data;
      is_unreadable <= read_failed;
    end
    if (rst) {asked, taken, has_descriptor} <= '0;
  end
endmodule
