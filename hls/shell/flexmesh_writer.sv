// The write half of the AXI4 master: results, and then each request's completion.
//
// A completion is written only once every write of its results has been answered.
module flexmesh_writer
  import flexmesh_interface::*;
  import flexmesh_types::*;
#(
    parameter int SLOTS = 2,
    parameter bit HAS_TASKS = 1
) (
    input logic clk,
    input logic rst,
    input logic [51:0] window_page,
    input offset_t completion_ring,
    input logic [15:0] ring_mask,

    input logic [SLOTS-1:0] wants_burst,
    input logic [SLOTS*96-1:0] next_burst,
    output logic [SLOTS-1:0] claims_burst,
    input logic [SLOTS-1:0] result_refused,
    input logic [SLOTS*256-1:0] result_data,
    output logic [SLOTS-1:0] takes_result,

    input logic has_failure,
    input outcome_t failure,
    output logic takes_failure,

    output logic [15:0] completions_written,

    output logic [63:0] m_axi_awaddr,
    output logic [7:0] m_axi_awlen,
    output logic m_axi_awvalid,
    input logic m_axi_awready,
    output data_t m_axi_wdata,
    output logic m_axi_wlast,
    output logic m_axi_wvalid,
    input logic m_axi_wready,
    input logic [1:0] m_axi_bresp,
    input logic m_axi_bvalid,
    output logic writer_active
);
  // Few, since a completion waits behind them.
  localparam int ADDRESSED = 2;
  localparam int UNANSWERED = 32;
  // Outcomes go before new results, so there are never more than those two hold.
  localparam int OUTCOMES = 64;

  typedef struct packed {
    logic is_completion;
    logic ends_request;
    context_t core_context;
    outcome_t outcome;
  } write_t;

  // The address channel.
  outcome_t outcome;
  logic [6:0] outcome_count;
  logic [1:0] addressed_count;
  logic has_room, has_outcome, has_completion, any_claims, addresses;
  slot_t claiming;
  burst_t burst;
  logic [15:0] completions_addressed;
  offset_t offset;
  write_t new_write;
  logic [3:0] new_length;

  assign has_room = (!m_axi_awvalid || m_axi_awready) && addressed_count < 2'(ADDRESSED);
  assign has_outcome = outcome_count != '0;
  assign has_completion = has_outcome || has_failure;
  assign takes_failure = has_room && has_failure && !has_outcome;
  flexmesh_arbiter #(SLOTS) bursts (
      .clk, .rst, .wants(wants_burst), .has_room(has_room && !has_completion), .grants(any_claims),
      .chosen(claiming)
  );
  assign claims_burst = SLOTS'(any_claims) << claiming;
  assign addresses = any_claims || (has_room && has_completion);
  assign burst = next_burst[claiming*96+:$bits(burst_t)];

  always_comb begin
    if (has_completion) begin
      offset = completion_ring + offset_t'({completions_addressed & ring_mask});
      new_length = '0;
      new_write = {2'b10, 4'b0, has_outcome ? outcome : failure};
    end else begin
      offset = burst.offset;
      new_length = 4'(burst.beats - 1'b1);
      new_write = {
        1'b0, burst.ends_request, burst.core_context, burst.number, 3'(STATUS_DONE), claiming
      };
    end
  end

  always_ff @(posedge clk) begin
    m_axi_awvalid <= addresses || (m_axi_awvalid && !m_axi_awready);
    if (addresses) begin
      m_axi_awaddr <= {window_page, 12'b0} + 64'({offset, 5'b0});
      m_axi_awlen <= 8'(new_length);
      if (has_completion) completions_addressed <= completions_addressed + 1'b1;
    end
    if (rst) {m_axi_awvalid, completions_addressed} <= '0;
  end

  // The data channel.
  write_t write, sent_write;
  logic [3:0] length, beat;
  logic [5:0] unanswered_count;
  logic sends, ends_write;
  logic [31:0] position;
  logic [SLOTS-1:0] source;
  completion_t completion;

  flexmesh_fifo #(4 + $bits(write_t), ADDRESSED) addressed (
      .clk, .rst, .push(addresses), .tail({new_length, new_write}), .pop(ends_write),
      .head({length, write}), .count(addressed_count)
  );
  assign sends = addressed_count != '0 && (!m_axi_wvalid || m_axi_wready) &&
      unanswered_count < 6'(UNANSWERED);
  assign ends_write = sends && beat == length;
  assign source = SLOTS'(1) << write.outcome.slot;
  assign takes_result = sends && !write.is_completion ? source : '0;

  always_comb begin
    completion = '0;
    completion.request = write.outcome.number;
    completion.status = 16'(write.outcome.status);
    completion.slot = 16'(write.outcome.slot);
    completion.position = position;
    completion.check = ~(completion.request ^ {completion.slot, completion.status} ^ position);
  end

  always_comb begin
    sent_write = write;
    if ((result_refused & source) != '0) sent_write.outcome.status = 3'(STATUS_REFUSED);
  end

  always_ff @(posedge clk) begin
    m_axi_wvalid <= sends || (m_axi_wvalid && !m_axi_wready);
    if (sends) begin
      if (write.is_completion) begin
        m_axi_wdata <= completion;
        position <= position + 1;
      end else begin
        for (int slot = 0; slot < SLOTS; slot++)
          if (SLOTS == 1 || write.outcome.slot == 4'(slot))
            m_axi_wdata <= result_data[slot*256+:256];
      end
      m_axi_wlast <= ends_write;
      beat <= ends_write ? '0 : beat + 1'b1;
    end
    if (rst) begin
      {m_axi_wvalid, beat} <= '0;
      position <= 1;
    end
  end

  // The response channel.
  write_t answered;
  outcome_t new_outcome;
  logic is_answered, answer_is_error;
  // For each context of each slot, since their bursts mingle.
  localparam int SLOT_BITS = SLOTS > 1 ? $clog2(SLOTS) : 1;
  localparam int SOURCE_BITS = SLOT_BITS + (HAS_TASKS ? $bits(context_t) : 0);
  logic [2**SOURCE_BITS-1:0] is_spoilt;
  logic [SOURCE_BITS-1:0] answered_source;
  assign answered_source =
      SOURCE_BITS'({answered.core_context, answered.outcome.slot[SLOT_BITS-1:0]});

  flexmesh_fifo #($bits(write_t), UNANSWERED) unanswered (
      .clk, .rst, .push(ends_write), .tail(sent_write), .pop(is_answered), .head(answered),
      .count(unanswered_count)
  );
  flexmesh_fifo #($bits(outcome_t), OUTCOMES) outcomes (
      .clk, .rst, .push(is_answered && answered.ends_request), .tail(new_outcome),
      .pop(has_room && has_outcome), .head(outcome), .count(outcome_count)
  );

  always_comb begin
    new_outcome = answered.outcome;
    if (answer_is_error || is_spoilt[answered_source]) new_outcome.status = 3'(STATUS_DMA_ERROR);
  end

  always_ff @(posedge clk) begin
    is_answered <= m_axi_bvalid;
    answer_is_error <= m_axi_bresp != '0;
    if (is_answered) begin
      if (answered.is_completion) completions_written <= completions_written + 1'b1;
      else if (answered.ends_request) is_spoilt[answered_source] <= 1'b0;
      else if (answer_is_error) is_spoilt[answered_source] <= 1'b1;
    end
    if (rst) {is_answered, completions_written, is_spoilt} <= '0;
  end

  assign writer_active = m_axi_awvalid || m_axi_wvalid || addressed_count != '0 || is_answered ||
      has_outcome;
endmodule
