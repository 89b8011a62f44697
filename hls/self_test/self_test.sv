// Sends a script of commands to the core that the macro CORE names, and checks every response.
//
// The LEDs are dark for the first 65,536 cycles. Then 0 to 3 light for a pass, or 4 to 7 for a
// failure: a response that was wrong, missing or one too many.
module self_test (
    input  logic       clk,
    output logic [7:0] leds
);
  localparam int SCRIPT_LINES = 512;

  // The top bit of a line is set unless the script has ended. In block RAM the script is out of
  // the optimiser's sight, so all of the core is built.
  (* rom_style = "block" *) logic [277:0] commands[SCRIPT_LINES];
  (* rom_style = "block" *) logic [273:0] responses[SCRIPT_LINES];
  initial begin
    $readmemh("commands.hex", commands);
    $readmemh("responses.hex", responses);
  end

  // The board has no reset: the bitstream gives this register its first value.
  logic [16:0] cycles;
  initial cycles = '0;

  logic rst, is_over;
  assign is_over = cycles[16];
  always @(posedge clk) begin
    if (!is_over) cycles <= cycles + 1'b1;
    rst <= cycles[16:8] == '0;
  end

  logic [$clog2(SCRIPT_LINES)-1:0] sent, next_sent, received, next_received;
  logic [276:0] commands_data;
  logic [272:0] responses_data, expected;
  logic commands_valid, commands_ready, responses_valid, responses_ready, expects, has_failed;

  `CORE core (.*);

  // Refusing every fourth cycle makes the core stall now and then.
  assign responses_ready = cycles[1:0] != '0;

  logic sends, receives;
  assign sends = commands_valid && commands_ready;
  assign receives = responses_valid && responses_ready;
  assign next_sent = rst ? '0 : sends ? sent + 1'b1 : sent;
  assign next_received = rst ? '0 : receives ? received + 1'b1 : received;

  always_ff @(posedge clk) begin
    {sent, received} <= {next_sent, next_received};
    {commands_valid, commands_data} <= commands[next_sent];
    {expects, expected} <= responses[next_received];
    if (receives && (!expects || responses_data != expected)) has_failed <= 1'b1;
    if (rst) has_failed <= 1'b0;
  end

  logic passes;
  assign passes = !has_failed && !commands_valid && !expects;
  assign leds = !is_over ? 8'h00 : passes ? 8'h0f : 8'hf0;
endmodule
