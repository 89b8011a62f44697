// A FIFO whose head is on show. Never push when it is full, nor pop when it is empty.
module flexmesh_fifo #(
    parameter int WIDTH = 1,
    parameter int DEPTH = 2
) (
    input logic clk,
    input logic rst,
    input logic push,
    input logic [WIDTH-1:0] tail,
    input logic pop,
    output logic [WIDTH-1:0] head,
    output logic [$clog2(DEPTH):0] count
);
  localparam int BITS = $clog2(DEPTH);

  logic [WIDTH-1:0] entries[DEPTH];
  logic [BITS-1:0] next_in, next_out;

  assign head = entries[next_out];

  always_ff @(posedge clk) begin
    if (push) begin
      entries[next_in] <= tail;
      next_in <= next_in + 1'b1;
    end
    if (pop) next_out <= next_out + 1'b1;
    count <= count + (BITS + 1)'(push) - (BITS + 1)'(pop);
    if (rst) begin
      next_in <= '0;
      next_out <= '0;
      count <= '0;
    end
  end
endmodule
