// The AXI4-Lite slave. It takes whole words only, and an unknown offset reads as zero.
module flexmesh_registers
  import flexmesh_interface::*;
  import flexmesh_types::*;
#(
    parameter int SLOTS = 2,
    parameter bit HAS_SCHEDULER = 1
) (
    input logic clk,
    input logic rst,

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

    // Each write, for the modules that keep their own registers.
    output logic written,
    output logic [11:0] written_offset,
    output logic [31:0] written_value,

    output logic [51:0] window_page,
    output offset_t window_beats,
    output rings_t rings,
    output logic [15:0] doorbell,
    output logic one_task,

    input logic is_ready,
    input logic [63:0] cycles,
    input logic [15:0] clock_mhz,
    output logic [4:0] counted_bin,
    input logic [31:0] bin_count,
    input logic [63:0] scheduled_bytes,
    input logic [SLOTS*16-1:0] slot_identity,
    input logic [SLOTS*32-1:0] slot_requests,
    input logic [SLOTS*32-1:0] slot_key_switches,
    input logic [SLOTS*64-1:0] slot_busy,
    output logic registers_active
);
  assign counted_bin = s_axil_araddr[6:2];
  assign s_axil_wready = s_axil_awready;
  assign s_axil_arready = !s_axil_rvalid;
  assign registers_active = written || s_axil_awready || s_axil_bvalid || s_axil_rvalid;

  always_ff @(posedge clk) begin
    s_axil_awready <= s_axil_awvalid && s_axil_wvalid && !s_axil_awready && !s_axil_bvalid;
    s_axil_bvalid <= s_axil_awready || (s_axil_bvalid && !s_axil_bready);
    written <= s_axil_awready;
    written_offset <= s_axil_awaddr;
    // It may be part of a key, so it is not kept.
    written_value <= s_axil_awready ? s_axil_wdata : '0;
    if (written) begin
      // Rings start on a page, so that no burst of descriptors crosses one.
      case (32'(written_offset))
        REGISTER_WINDOW_LOW: window_page[19:0] <= written_value[31:12];
        REGISTER_WINDOW_HIGH: window_page[51:20] <= written_value;
        REGISTER_WINDOW_BYTES: window_beats <= written_value[31:5];
        REGISTER_SUBMISSION_RING: rings.submissions <= {written_value[31:12], 7'b0};
        REGISTER_COMPLETION_RING: rings.completions <= {written_value[31:12], 7'b0};
        REGISTER_RING_ENTRIES: rings.mask <= written_value[15:0] - 1'b1;
        REGISTER_DOORBELL: doorbell <= written_value[15:0];
        REGISTER_ONE_TASK: one_task <= written_value[0];
        default: ;
      endcase
    end
    if (rst) begin
      {s_axil_awready, s_axil_bvalid, written, written_value} <= '0;
      {window_page, window_beats, rings, doorbell, one_task} <= '0;
    end
  end

  always_ff @(posedge clk) begin
    s_axil_rvalid <= !rst && (s_axil_rvalid ? !s_axil_rready : s_axil_arvalid);
    if (s_axil_arvalid && s_axil_arready) begin
      case (32'(s_axil_araddr))
        REGISTER_IDENTITY: s_axil_rdata <= LIMIT_IDENTITY;
        REGISTER_VERSION: s_axil_rdata <= LIMIT_VERSION;
        REGISTER_READY: s_axil_rdata <= 32'(is_ready);
        REGISTER_SLOTS: s_axil_rdata <= SLOTS;
        REGISTER_CYCLES_LOW: s_axil_rdata <= cycles[31:0];
        REGISTER_CYCLES_HIGH: s_axil_rdata <= cycles[63:32];
        REGISTER_CLOCK_MHZ: s_axil_rdata <= 32'(clock_mhz);
        REGISTER_HAS_SCHEDULER: s_axil_rdata <= 32'(HAS_SCHEDULER);
        REGISTER_SCHEDULED_BYTES_LOW: s_axil_rdata <= scheduled_bytes[31:0];
        REGISTER_SCHEDULED_BYTES_HIGH: s_axil_rdata <= scheduled_bytes[63:32];
        default: s_axil_rdata <= '0;
      endcase
      if (32'({s_axil_araddr[11:7], 7'b0}) == REGISTER_RANK_BINS) s_axil_rdata <= bin_count;
      for (int slot = 0; slot < SLOTS; slot++) begin
        case (32'(s_axil_araddr) ^ slot * LIMIT_SLOT_STRIDE)
          REGISTER_SLOT_IDENTITY: s_axil_rdata <= 32'(slot_identity[slot*16+:16]);
          REGISTER_SLOT_REQUESTS: s_axil_rdata <= slot_requests[slot*32+:32];
          REGISTER_SLOT_BUSY_LOW: s_axil_rdata <= slot_busy[slot*64+:32];
          REGISTER_SLOT_BUSY_HIGH: s_axil_rdata <= slot_busy[slot*64+32+:32];
          REGISTER_SLOT_KEY_SWITCHES: s_axil_rdata <= slot_key_switches[slot*32+:32];
          default: ;
        endcase
      end
    end
  end
endmodule
