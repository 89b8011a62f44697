// The top for an FPGA: the shell and its cores, with the ports that a PCIe bridge expects.
// `cargo xtask top` writes the package `flexmesh_build` and the module `flexmesh_cores`.
module flexmesh_card (
    input logic clk,
    // Synchronous. The bridge must assert it for a function-level reset too.
    input logic rst,

    input logic [11:0] s_axil_awaddr,
    input logic s_axil_awvalid,
    output logic s_axil_awready,
    input logic [31:0] s_axil_wdata,
    input logic s_axil_wvalid,
    output logic s_axil_wready,
    output logic [1:0] s_axil_bresp,
    output logic s_axil_bvalid,
    input logic s_axil_bready,
    input logic [11:0] s_axil_araddr,
    input logic s_axil_arvalid,
    output logic s_axil_arready,
    output logic [31:0] s_axil_rdata,
    output logic [1:0] s_axil_rresp,
    output logic s_axil_rvalid,
    input logic s_axil_rready,

    output logic m_axi_arid,
    output logic [63:0] m_axi_araddr,
    output logic [7:0] m_axi_arlen,
    output logic [2:0] m_axi_arsize,
    output logic [1:0] m_axi_arburst,
    output logic [2:0] m_axi_arprot,
    output logic m_axi_arvalid,
    input logic m_axi_arready,
    input logic m_axi_rid,
    input logic [255:0] m_axi_rdata,
    input logic [1:0] m_axi_rresp,
    input logic m_axi_rvalid,
    output logic m_axi_rready,
    output logic m_axi_awid,
    output logic [63:0] m_axi_awaddr,
    output logic [7:0] m_axi_awlen,
    output logic [2:0] m_axi_awsize,
    output logic [1:0] m_axi_awburst,
    output logic [2:0] m_axi_awprot,
    output logic m_axi_awvalid,
    input logic m_axi_awready,
    output logic [255:0] m_axi_wdata,
    output logic [31:0] m_axi_wstrb,
    output logic m_axi_wlast,
    output logic m_axi_wvalid,
    input logic m_axi_wready,
    input logic [1:0] m_axi_bresp,
    input logic m_axi_bvalid,
    output logic m_axi_bready,

    // High until `irq_ack`.
    output logic irq,
    input logic irq_ack,
    // Low while the shell has nothing to do.
    output logic active
);
  localparam int SLOTS = flexmesh_build::SLOTS;

  // Every burst is of whole 32-byte beats at rising addresses, unprivileged and non-secure.
  assign {m_axi_arsize, m_axi_arburst, m_axi_arprot} = {3'd5, 2'b01, 3'b010};
  assign {m_axi_awsize, m_axi_awburst, m_axi_awprot} = {3'd5, 2'b01, 3'b010};
  assign {m_axi_wstrb, m_axi_rready, m_axi_bready} = '1;
  assign {m_axi_awid, s_axil_bresp, s_axil_rresp} = '0;

  logic [63:0] cycles;
  always_ff @(posedge clk) cycles <= rst ? '0 : cycles + 1;

  logic [SLOTS*16-1:0] slot_identity;
  logic [SLOTS*288-1:0] commands_data, responses_data;
  logic [SLOTS-1:0] commands_valid, commands_ready, responses_valid, responses_ready;

  flexmesh_shell #(SLOTS, flexmesh_build::HAS_SCHEDULER) shell (
      .clock_mhz(flexmesh_build::CLOCK_MHZ), .*
  );
  flexmesh_cores cores (.*);
endmodule
