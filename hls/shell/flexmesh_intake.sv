// Gives each request a ticket and room in the buffer, and reads its frame into that room.
//
// Tickets and room are taken in order and freed in any order, so a request that waits long holds
// back the submission ring. Nothing is dropped.
module flexmesh_intake
  import flexmesh_interface::*;
  import flexmesh_types::*;
(
    input logic clk,
    input logic rst,

    input logic has_checked,
    input checked_t checked,
    output logic takes_checked,
    output request_t admitted,

    output logic wants_frame,
    output span_t frame_span,
    input logic reads_frame,

    input logic frame_beat_arrives,
    input logic read_failed,
    output beats_t arrival_place,

    // A whole frame is in the buffer: for `landed_slot`, or for the scheduler.
    output logic lands,
    output logic lands_unassigned,
    output size_t landed_size,
    output ticket_t landed_ticket,
    output slot_t landed_slot,

    input logic frees,
    input ticket_t freed_ticket,

    output logic has_failure,
    output outcome_t failure,
    input logic takes_failure,
    output logic intake_active
);
  // How many frames may be on their way.
  localparam int READS = 64;

  typedef struct packed {
    logic [31:0] number;
    logic is_scheduled;
    slot_t slot;
    size_t size;
    beats_t beats;
  } awaited_t;

  logic [31:0] number;
  logic [8:0] oldest;
  logic [14:0] buffer_head, buffer_tail, next_head;
  logic [14:0] ends[TICKETS];
  logic [TICKETS-1:0] is_free;

  span_t unread;
  logic [7:0] to_page_end;
  assign to_page_end = 8'd128 - 8'(unread.offset[6:0]);
  assign wants_frame = unread.beats != '0;
  assign frame_span.offset = unread.offset;
  assign frame_span.beats = unread.beats < 14'(to_page_end) ? unread.beats : 14'(to_page_end);

  awaited_t awaited;
  logic [6:0] awaited_count;
  beats_t arrived;
  logic is_spoilt, frame_ends, frame_fails, is_good;
  assign frame_ends = frame_beat_arrives && arrived + 1'b1 == awaited.beats;
  assign frame_fails = frame_ends && (is_spoilt || read_failed);

  assign is_good = checked.status == 3'(STATUS_DONE);
  assign next_head = buffer_head + (is_good ? 15'(checked.input_span.beats) : '0);
  assign takes_checked = has_checked && !wants_frame && !frame_fails &&
      awaited_count < 7'(READS) && number[8:0] - oldest < 9'(TICKETS) &&
      next_head - buffer_tail <= 15'(BUFFER_BEATS);
  assign admitted = {number, buffer_head[13:0], checked.output_span, checked.work};

  flexmesh_fifo #($bits(awaited_t), READS) on_their_way (
      .clk, .rst, .push(takes_checked && is_good),
      .tail({number, checked.is_scheduled, checked.slot, checked.work.message_bits[21:3],
             checked.input_span.beats}),
      .pop(frame_ends), .head(awaited), .count(awaited_count)
  );

  // A failure keeps its ticket while it is in here, so there is always room.
  logic [8:0] failure_count;
  flexmesh_fifo #($bits(outcome_t), TICKETS) failures (
      .clk, .rst, .push(frame_fails || (takes_checked && !is_good)),
      .tail(frame_fails ? {awaited.number, 3'(STATUS_DMA_ERROR), awaited.slot}
                        : {number, checked.status, checked.slot}),
      .pop(takes_failure), .head(failure), .count(failure_count)
  );
  assign has_failure = failure_count != '0;

  logic retires;
  assign retires = is_free[oldest[7:0]];
  assign intake_active = takes_checked || wants_frame || lands || lands_unassigned || retires ||
      has_failure;

  always_ff @(posedge clk) begin
    if (reads_frame) begin
      unread.offset <= unread.offset + offset_t'(frame_span.beats);
      unread.beats <= unread.beats - frame_span.beats;
    end
    if (takes_checked) begin
      number <= number + 1;
      buffer_head <= next_head;
      ends[number[7:0]] <= next_head;
      if (is_good) unread <= checked.input_span;
    end

    if (frame_beat_arrives) begin
      arrival_place <= arrival_place + 1'b1;
      arrived <= frame_ends ? '0 : arrived + 1'b1;
      is_spoilt <= !frame_ends && (is_spoilt || read_failed);
    end
    lands <= frame_ends && !frame_fails && !awaited.is_scheduled;
    lands_unassigned <= frame_ends && !frame_fails && awaited.is_scheduled;
    landed_size <= awaited.size;
    landed_ticket <= awaited.number[7:0];
    landed_slot <= awaited.slot;

    if (frees) is_free[freed_ticket] <= 1'b1;
    if (takes_failure) is_free[failure.number[7:0]] <= 1'b1;
    if (retires) begin
      is_free[oldest[7:0]] <= 1'b0;
      buffer_tail <= ends[oldest[7:0]];
      oldest <= oldest + 1'b1;
    end

    if (rst) begin
      {number, oldest, buffer_head, buffer_tail} <= '0;
      {arrival_place, arrived, is_spoilt, lands, lands_unassigned} <= '0;
      is_free <= '0;
      unread <= '0;
    end
  end
endmodule
