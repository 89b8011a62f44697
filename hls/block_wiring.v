// The RAMs of a block core, and the wires between its frame and its round pipelines. The fields are
// those of `Inputs` and `Outputs` in hls/block_core.x. hls/generate.py fills in the names.
module ${top} (
  input wire clk,
  input wire rst,
  input wire [276:0] commands_data,
  input wire commands_valid,
  input wire responses_ready,
  output wire commands_ready,
  output wire [272:0] responses_data,
  output wire responses_valid
);
  localparam UNITS = ${units};
  localparam KEY_BITS = ${round_key_bits};
  localparam KEY_ADDRESS_BITS = ${key_address_bits};
  localparam INPUT_BITS = 7 * 128;
  localparam OUTPUT_BITS = 259 + 136 + 2 * 134 + 2 * 7 + 4 * 5;

  wire [UNITS*INPUT_BITS-1:0] inputs;
  wire [UNITS*OUTPUT_BITS-1:0] outputs;

  /* verilator lint_off PINCONNECTEMPTY */
  ${top}_frame frame (
    .clk(clk), .rst(rst),
    .commands_data({commands_data, commands_valid, responses_ready, inputs}),
    .commands_valid(1'b1), .commands_ready(),
    .responses_data({responses_data, responses_valid, commands_ready, outputs}),
    .responses_valid(), .responses_ready(1'b1)
  );
  /* verilator lint_on PINCONNECTEMPTY */

  genvar u;
  generate
    for (u = 0; u < UNITS; u = u + 1) begin : units
      wire [258:0] turn;
      wire writes_key, writes_text, writes_result;
      wire [6:0] key_place, round_key_at, final_key_at;
      wire [4:0] text_place, result_place, text_at, previous_text_at, previous_result_at, given_at;
      wire [127:0] new_key, new_text, new_result, turned;
      assign {turn, writes_key, key_place, new_key, writes_text, text_place, new_text,
              writes_result, result_place, new_result, round_key_at, final_key_at, text_at,
              previous_text_at, previous_result_at, given_at} = outputs[u*OUTPUT_BITS+:OUTPUT_BITS];

      ${top}_round round (.clk(clk), .rst(rst), .turn(turn), .out(turned));

      // Block RAMs of this width would be nearly empty.
      (* ram_style = "distributed" *) reg [KEY_BITS-1:0] keys[0:(1<<KEY_ADDRESS_BITS)-1];
      (* ram_style = "distributed" *) reg [127:0] texts[0:31];
      (* ram_style = "distributed" *) reg [127:0] results[0:31];
      reg [KEY_BITS-1:0] round_key, final_key;
      reg [127:0] text, previous_text, previous_result, given_result;

      always @(posedge clk) begin
        if (writes_key) keys[key_place[KEY_ADDRESS_BITS-1:0]] <= new_key[KEY_BITS-1:0];
        if (writes_text) texts[text_place] <= new_text;
        if (writes_result) results[result_place] <= new_result;
        round_key <= keys[round_key_at[KEY_ADDRESS_BITS-1:0]];
        final_key <= keys[final_key_at[KEY_ADDRESS_BITS-1:0]];
        text <= texts[text_at];
        previous_text <= texts[previous_text_at];
        previous_result <= results[previous_result_at];
        given_result <= results[given_at];
      end

      // A short round key is repeated to fill its field.
      assign inputs[u*INPUT_BITS+:INPUT_BITS] = {turned, {128 / KEY_BITS{round_key}},
          {128 / KEY_BITS{final_key}}, text, previous_text, previous_result, given_result};
    end
  endgenerate
endmodule
