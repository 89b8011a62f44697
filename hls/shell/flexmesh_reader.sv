// The read half of the AXI4 master. Descriptors have ID 0 and go first; frames have ID 1.
//
// Whoever asks has room for the answer, so data is never refused.
module flexmesh_reader
  import flexmesh_types::*;
(
    input logic clk,
    input logic rst,
    input logic [51:0] window_page,

    input logic wants_descriptors,
    input span_t descriptor_span,
    output logic reads_descriptors,
    input logic wants_frame,
    input span_t frame_span,
    output logic reads_frame,

    output logic descriptor_arrives,
    output logic frame_beat_arrives,
    output logic read_failed,
    output data_t read_data,

    output logic m_axi_arid,
    output logic [63:0] m_axi_araddr,
    output logic [7:0] m_axi_arlen,
    output logic m_axi_arvalid,
    input logic m_axi_arready,
    input logic m_axi_rid,
    input data_t m_axi_rdata,
    input logic [1:0] m_axi_rresp,
    input logic m_axi_rvalid,
    output logic reader_active
);
  logic has_room;
  span_t span;
  assign has_room = !m_axi_arvalid || m_axi_arready;
  assign reads_descriptors = has_room && wants_descriptors;
  assign reads_frame = has_room && wants_frame && !wants_descriptors;
  assign span = wants_descriptors ? descriptor_span : frame_span;
  assign reader_active = m_axi_arvalid || descriptor_arrives || frame_beat_arrives;

  always_ff @(posedge clk) begin
    if (has_room) begin
      m_axi_arvalid <= wants_descriptors || wants_frame;
      m_axi_arid <= !wants_descriptors;
      m_axi_araddr <= {window_page, 12'b0} + 64'({span.offset, 5'b0});
      m_axi_arlen <= 8'(span.beats - 1'b1);
    end
    descriptor_arrives <= m_axi_rvalid && !m_axi_rid;
    frame_beat_arrives <= m_axi_rvalid && m_axi_rid;
    read_failed <= m_axi_rresp != '0;
    read_data <= m_axi_rdata;
    if (rst) {m_axi_arvalid, descriptor_arrives, frame_beat_arrives} <= '0;
  end
endmodule
