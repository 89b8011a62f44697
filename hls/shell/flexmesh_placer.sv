// Knows which key each context of a block core holds, and chooses the context for a request: one
// that has its key, or else one that has none, or else the least recently used.
//
// Neighbouring contexts are in different units, so taking the lowest of equals spreads the work.
module flexmesh_placer
  import flexmesh_types::*;
(
    input logic clk,
    input logic rst,
    input logic changes_entry,
    input key_t changed_key,
    // Those whose keys are about to be destroyed.
    input logic [CONTEXTS-1:0] is_doomed,

    input logic starts,
    input key_t key,
    input logic [CONTEXTS-1:0] is_free,
    output context_t chosen,
    output logic is_hit
);
  logic [CONTEXTS-1:0] has_key;
  key_t [CONTEXTS-1:0] keys;
  // For each context, those whose latest request started before its own.
  logic [CONTEXTS-1:0][CONTEXTS-1:0] earlier;

  logic [CONTEXTS-1:0] hits, oldest, rivals;
  always_comb begin
    {hits, oldest, rivals, chosen} = '0;
    if (starts) begin
      for (int c = 0; c < CONTEXTS; c++) begin
        hits[c] = is_free[c] && has_key[c] && keys[c] == key;
        oldest[c] = is_free[c] && (earlier[c] & is_free) == '0;
      end
      if (hits != '0) rivals = hits;
      else if ((is_free & ~has_key) != '0) rivals = is_free & ~has_key;
      else rivals = oldest;
      for (int c = CONTEXTS - 1; c >= 0; c--) if (rivals[c]) chosen = context_t'(c);
    end
    is_hit = hits != '0;
  end

  always_ff @(posedge clk) begin
    if (rst) begin
      has_key <= '0;
      earlier <= '0;
    end else if (starts || changes_entry || is_doomed != '0) begin
      for (int c = 0; c < CONTEXTS; c++) begin
        if (starts && chosen == context_t'(c)) begin
          has_key[c] <= !(changes_entry && changed_key == key);
          keys[c] <= key;
          earlier[c] <= ~(CONTEXTS'(1) << c);
        end else begin
          if (is_doomed[c] || (changes_entry && changed_key == keys[c])) has_key[c] <= 1'b0;
          if (starts) earlier[c] <= earlier[c] & ~(CONTEXTS'(1) << chosen);
        end
      end
    end
  end
endmodule
