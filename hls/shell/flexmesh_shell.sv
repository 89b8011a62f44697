// Everything between a PCIe bridge and the cores. docs/card.md follows a request through it.
module flexmesh_shell
  import flexmesh_types::*;
#(
    parameter int SLOTS = 2,
    parameter bit HAS_SCHEDULER = 1,
    // Whether the slots can take block cores.
    parameter bit HAS_TASKS = 1
) (
    input logic clk,
    input logic rst,
    input logic [63:0] cycles,
    input logic [15:0] clock_mhz,
    // While this is low, nothing changes until an input does.
    output logic active,

    input logic [11:0] s_axil_awaddr,
    input logic s_axil_awvalid,
    output logic s_axil_awready,
    input logic [31:0] s_axil_wdata,
    input logic s_axil_wvalid,
    output logic s_axil_wready,
    output logic s_axil_bvalid,
    input logic s_axil_bready,
    input logic [11:0] s_axil_araddr,
    input logic s_axil_arvalid,
    output logic s_axil_arready,
    output logic [31:0] s_axil_rdata,
    output logic s_axil_rvalid,
    input logic s_axil_rready,

    output logic m_axi_arid,
    output logic [63:0] m_axi_araddr,
    output logic [7:0] m_axi_arlen,
    output logic m_axi_arvalid,
    input logic m_axi_arready,
    input logic m_axi_rid,
    input logic [255:0] m_axi_rdata,
    input logic [1:0] m_axi_rresp,
    input logic m_axi_rvalid,
    output logic [63:0] m_axi_awaddr,
    output logic [7:0] m_axi_awlen,
    output logic m_axi_awvalid,
    input logic m_axi_awready,
    output logic [255:0] m_axi_wdata,
    output logic m_axi_wlast,
    output logic m_axi_wvalid,
    input logic m_axi_wready,
    input logic [1:0] m_axi_bresp,
    input logic m_axi_bvalid,

    output logic irq,
    input logic irq_ack,

    // Here and below, each slot's share of a bus is whole 32-bit words, which simulates faster.
    input logic [SLOTS*16-1:0] slot_identity,
    output logic [SLOTS*288-1:0] commands_data,
    output logic [SLOTS-1:0] commands_valid,
    input logic [SLOTS-1:0] commands_ready,
    /* verilator lint_off UNUSEDSIGNAL */
    input logic [SLOTS*288-1:0] responses_data,
    /* verilator lint_on UNUSEDSIGNAL */
    input logic [SLOTS-1:0] responses_valid,
    output logic [SLOTS-1:0] responses_ready
);
  logic written;
  logic [11:0] written_offset;
  logic [31:0] written_value;
  logic [51:0] window_page;
  offset_t window_beats;
  rings_t rings;
  logic one_task;
  logic [15:0] doorbell, completions_written;
  logic [SLOTS*32-1:0] slot_requests, slot_key_switches;
  logic [SLOTS*64-1:0] slot_busy;

  key_change_t key_change;
  logic is_sweeping, is_ready, has_checked_key, reads_key;
  key_t checked_key, read_key;
  data_t key_data;
  logic [5:0] key_bytes;

  logic wants_descriptors, reads_descriptors, descriptor_arrives;
  logic wants_frame, reads_frame, frame_beat_arrives, read_failed;
  span_t descriptor_span, frame_span;
  data_t read_data;

  logic has_checked, takes_checked, lands, frees, has_failure, takes_failure;
  checked_t checked;
  request_t admitted, request;
  beats_t arrival_place;
  ticket_t landed_ticket, freed_ticket;
  slot_t landed_slot;
  outcome_t failure;

  logic lands_unassigned, decides;
  size_t landed_size;
  logic [7:0] scheduled_cipher;
  logic [SLOTS-1:0] wants_decision;
  ticket_t decided_ticket;
  slot_t decided_slot;
  logic [4:0] counted_bin;
  logic [31:0] bin_count;
  logic [63:0] scheduled_bytes;

  logic [SLOTS-1:0] wants_request, looks_up, wants_command, fetches, gets_command;
  logic [SLOTS*8-1:0] next_ticket;
  logic [SLOTS*64-1:0] next_fetch;
  header_t command_header;
  data_t command_data;

  logic [SLOTS-1:0] wants_burst, claims_burst, result_refused, takes_result;
  logic [SLOTS*96-1:0] next_burst;
  logic [SLOTS*256-1:0] result_data;

  logic registers_active, descriptors_active, reader_active, intake_active;
  logic writer_active, interrupts_active, scheduler_active;
  logic [SLOTS-1:0] slot_active;
  assign active = !is_ready || key_change.valid || key_change.flushes || registers_active ||
      descriptors_active || reader_active || intake_active || slot_active != '0 || writer_active ||
      interrupts_active || scheduler_active;

  // The sweep has ended once the slots have passed it on to their cores.
  always_ff @(posedge clk) is_ready <= !rst && (is_ready || (!is_sweeping && slot_active == '0));

  flexmesh_registers #(SLOTS, HAS_SCHEDULER) registers (.*);
  flexmesh_keys key_table (.*);
  flexmesh_descriptors #(SLOTS) descriptors (
      .submission_ring(rings.submissions), .ring_mask(rings.mask), .*
  );
  flexmesh_reader reader (.*);
  flexmesh_intake intake (.*);
  flexmesh_feeder #(SLOTS) feeder (.*);
  flexmesh_writer #(SLOTS, HAS_TASKS) writer (
      .completion_ring(rings.completions), .ring_mask(rings.mask), .*
  );
  flexmesh_interrupts interrupts (.written_count(written_value[15:0]), .*);

  if (HAS_SCHEDULER) begin : with_scheduler
    // With no path from an input, the scheduler's logic is simulated once a cycle, not thrice.
    logic [31:0] now;
    always_ff @(posedge clk) now <= cycles[31:0];
    flexmesh_scheduler scheduler (
        .arrives(lands_unassigned), .arrived_ticket(landed_ticket),
        .arrived_size(landed_size), .wants(16'(wants_decision)), .*
    );
  end else begin : without_scheduler
    assign {scheduled_cipher, decides, decided_ticket, decided_slot} = '0;
    assign {bin_count, scheduled_bytes, scheduler_active} = '0;
    wire unused = &{lands_unassigned, landed_size, wants_decision, counted_bin};
  end

  for (genvar i = 0; i < SLOTS; i++) begin : slots
    logic [276:0] command;
    fetch_t fetch;
    burst_t burst;
    assign commands_data[i*288+:288] = 288'(command);
    assign next_fetch[i*64+:64] = 64'(fetch);
    assign next_burst[i*96+:96] = 96'(burst);

    flexmesh_slot #(HAS_TASKS) slot (
        .clk, .rst, .one_task, .key_change, .request, .command_header, .command_data,
        .identity(slot_identity[i*16+:16]),
        .gets_ticket(lands && landed_slot == 4'(i)),
        .new_ticket(landed_ticket),
        .wants_decision(wants_decision[i]),
        .gets_decision(decides && decided_slot == 4'(i)),
        .decided_ticket,
        .wants_request(wants_request[i]),
        .next_ticket(next_ticket[i*8+:8]),
        .looks_up(looks_up[i]),
        .wants_command(wants_command[i]),
        .next_fetch(fetch),
        .fetches(fetches[i]),
        .gets_command(gets_command[i]),
        .commands_data(command),
        .commands_valid(commands_valid[i]),
        .commands_ready(commands_ready[i]),
        .response_kind(responses_data[i*288+269+:4]),
        .response_context(responses_data[i*288+265+:4]),
        .response_data(responses_data[i*288+:256]),
        .responses_valid(responses_valid[i]),
        .responses_ready(responses_ready[i]),
        .wants_burst(wants_burst[i]),
        .next_burst(burst),
        .claims_burst(claims_burst[i]),
        .result_refused(result_refused[i]),
        .result_data(result_data[i*256+:256]),
        .takes_result(takes_result[i]),
        .requests(slot_requests[i*32+:32]),
        .key_switches(slot_key_switches[i*32+:32]),
        .busy(slot_busy[i*64+:64]),
        .active(slot_active[i])
    );
  end
endmodule
