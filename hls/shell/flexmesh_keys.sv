// The key table. The host can only write it, and every reset sweeps it.
module flexmesh_keys
  import flexmesh_interface::*;
  import flexmesh_types::*;
(
    input logic clk,
    input logic rst,
    input logic written,
    input logic [11:0] written_offset,
    input logic [31:0] written_value,

    output key_change_t key_change,
    output logic is_sweeping,

    input key_t checked_key,
    output logic has_checked_key,

    // The key follows a cycle later, and is zero otherwise.
    input logic reads_key,
    input key_t read_key,
    output data_t key_data,
    output logic [5:0] key_bytes
);
  data_t keys[LIMIT_KEYS];
  logic [5:0] lengths[LIMIT_KEYS];
  data_t next_key;
  logic [5:0] next_bytes;
  logic commits, wipes;

  assign commits = written && 32'(written_offset) == REGISTER_KEY_COMMIT && !is_sweeping;
  assign wipes = commits && written_value[21:16] == '0;
  assign has_checked_key = lengths[checked_key] != '0;

  always_ff @(posedge clk) begin
    if (written && 32'(written_offset) == REGISTER_KEY_DATA && !is_sweeping)
      next_key <= {written_value, next_key[255:32]};
    if (rst || key_change.valid || wipes) next_key <= '0;

    if (is_sweeping) begin
      key_change.key <= key_change.key + 1'b1;
      is_sweeping <= key_change.key != '1;
      key_change.valid <= key_change.key != '1;
    end else begin
      key_change.valid <= commits && 32'(written_value[15:0]) < LIMIT_KEYS;
      key_change.flushes <= wipes;
      key_change.key <= written_value[7:0];
      next_bytes <= written_value[21:16];
    end
    if (rst) begin
      is_sweeping <= 1'b1;
      key_change <= {2'b11, 8'b0};
      next_bytes <= '0;
    end
  end

  always_ff @(posedge clk) begin
    if (key_change.valid) begin
      keys[key_change.key] <= next_key;
      lengths[key_change.key] <= next_bytes;
    end
    if (reads_key) key_data <= keys[read_key];
    else key_data <= '0;
    key_bytes <= lengths[read_key];
  end
endmodule
