// The settings, the RAM and the counters of the scheduler in hls/scheduler.x.
//
// Its own size follows from the tickets: no request arrives while the 256th before it still waits.
module flexmesh_scheduler
  import flexmesh_interface::*;
  import flexmesh_types::*;
(
    input logic clk,
    input logic rst,
    input logic [31:0] now,
    input logic written,
    input logic [11:0] written_offset,
    input logic [31:0] written_value,

    // The cipher of its slots, or zero while it has none.
    output logic [7:0] scheduled_cipher,

    input logic arrives,
    input ticket_t arrived_ticket,
    input size_t arrived_size,

    input logic [15:0] wants,
    output logic decides,
    output ticket_t decided_ticket,
    output slot_t decided_slot,

    input logic [4:0] counted_bin,
    output logic [31:0] bin_count,
    output logic [63:0] scheduled_bytes,
    output logic scheduler_active
);
  // As `Settings` in hls/scheduler.x.
  struct packed {
    logic [2:0] policy;
    logic [8:0] window;
    logic [31:0] age;
    size_t lower_threshold;
    size_t upper_threshold;
    logic [15:0] slots;
    logic [31:0] tiers;
  } settings;
  logic settings_change;

  always_ff @(posedge clk) begin
    settings_change <= written;
    if (written) begin
      case (32'(written_offset))
        REGISTER_SCHEDULE_POLICY: settings.policy <= written_value[2:0];
        REGISTER_SCHEDULE_WINDOW: settings.window <= written_value[8:0];
        REGISTER_SCHEDULE_AGE: settings.age <= written_value;
        REGISTER_SCHEDULE_LOWER: settings.lower_threshold <= written_value[18:0];
        REGISTER_SCHEDULE_UPPER: settings.upper_threshold <= written_value[18:0];
        REGISTER_SCHEDULE_TIERS: settings.tiers <= written_value;
        REGISTER_SCHEDULE_SLOTS: {scheduled_cipher, settings.slots} <= written_value[23:0];
        default: settings_change <= 1'b0;
      endcase
    end
    if (rst) {settings, settings_change, scheduled_cipher} <= '0;
  end

  ticket_t tickets[TICKETS];
  size_t sizes[TICKETS];
  logic [31:0] arrivals[TICKETS];
  logic [8:0] arrived;

  always_ff @(posedge clk) begin
    if (arrives) begin
      tickets[arrived[7:0]] <= arrived_ticket;
      sizes[arrived[7:0]] <= arrived_size;
      arrivals[arrived[7:0]] <= now;
      arrived <= arrived + 1'b1;
      scheduled_bytes <= scheduled_bytes + 64'(arrived_size);
    end
    if (rst) {arrived, scheduled_bytes} <= '0;
  end

  logic is_active, admits;
  logic [7:0] next_entry, young_entry, decided_entry;
  logic [4:0] admitted_rank;
  /* verilator lint_off PINCONNECTEMPTY */
  flexmesh_policies policies (
      .clk, .rst,
      .commands_data({settings, settings_change, now, wants, arrived, sizes[next_entry],
                      arrivals[next_entry], arrivals[young_entry]}),
      .commands_valid(1'b1), .commands_ready(),
      .responses_data({is_active, next_entry, young_entry, admits, admitted_rank, decides,
                       decided_entry, decided_slot}),
      .responses_valid(), .responses_ready(1'b1)
  );
  /* verilator lint_on PINCONNECTEMPTY */
  assign decided_ticket = tickets[decided_entry];

  // A count is zero until its bin is first used, since RAM has no reset.
  logic [31:0] counts[32];
  logic [31:0] is_counted;
  assign bin_count = is_counted[counted_bin] ? counts[counted_bin] : '0;

  always_ff @(posedge clk) begin
    if (admits) begin
      counts[admitted_rank] <= (is_counted[admitted_rank] ? counts[admitted_rank] : '0) + 1;
      is_counted[admitted_rank] <= 1'b1;
    end
    if (rst) is_counted <= '0;
  end

  assign scheduler_active = is_active || settings_change || next_entry != arrived[7:0];
endmodule
