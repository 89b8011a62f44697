// @generated from crates/device/src/interface by `cargo xtask interface`. Do not edit.
package flexmesh_interface;
  /* verilator lint_off UNUSEDPARAM */
  localparam logic [31:0] LIMIT_IDENTITY = 32'h464c584d;
  localparam logic [31:0] LIMIT_VERSION = 32'h1;
  localparam logic [31:0] LIMIT_BEAT_BYTES = 32'h20;
  localparam logic [31:0] LIMIT_REQUEST_BYTES = 32'h40000;
  localparam logic [31:0] LIMIT_SLOTS = 32'h10;
  localparam logic [31:0] LIMIT_ANY_SLOT = 32'hff;
  localparam logic [31:0] LIMIT_KEYS = 32'h100;
  localparam logic [31:0] LIMIT_REGISTER_BYTES = 32'h1000;
  localparam logic [31:0] LIMIT_SLOT_STRIDE = 32'h20;
  localparam logic [31:0] REGISTER_IDENTITY = 32'h0;
  localparam logic [31:0] REGISTER_VERSION = 32'h4;
  localparam logic [31:0] REGISTER_READY = 32'h8;
  localparam logic [31:0] REGISTER_SLOTS = 32'hc;
  localparam logic [31:0] REGISTER_CYCLES_LOW = 32'h10;
  localparam logic [31:0] REGISTER_CYCLES_HIGH = 32'h14;
  localparam logic [31:0] REGISTER_CLOCK_MHZ = 32'h18;
  localparam logic [31:0] REGISTER_HAS_SCHEDULER = 32'h1c;
  localparam logic [31:0] REGISTER_WINDOW_LOW = 32'h20;
  localparam logic [31:0] REGISTER_WINDOW_HIGH = 32'h24;
  localparam logic [31:0] REGISTER_WINDOW_BYTES = 32'h28;
  localparam logic [31:0] REGISTER_SUBMISSION_RING = 32'h30;
  localparam logic [31:0] REGISTER_COMPLETION_RING = 32'h34;
  localparam logic [31:0] REGISTER_RING_ENTRIES = 32'h38;
  localparam logic [31:0] REGISTER_DOORBELL = 32'h40;
  localparam logic [31:0] REGISTER_INTERRUPT_ARM = 32'h44;
  localparam logic [31:0] REGISTER_INTERRUPT_COUNT = 32'h48;
  localparam logic [31:0] REGISTER_INTERRUPT_DELAY = 32'h4c;
  localparam logic [31:0] REGISTER_KEY_DATA = 32'h50;
  localparam logic [31:0] REGISTER_KEY_COMMIT = 32'h54;
  localparam logic [31:0] REGISTER_SCHEDULE_POLICY = 32'h80;
  localparam logic [31:0] REGISTER_SCHEDULE_WINDOW = 32'h84;
  localparam logic [31:0] REGISTER_SCHEDULE_AGE = 32'h88;
  localparam logic [31:0] REGISTER_SCHEDULE_LOWER = 32'h8c;
  localparam logic [31:0] REGISTER_SCHEDULE_UPPER = 32'h90;
  localparam logic [31:0] REGISTER_SCHEDULE_TIERS = 32'h94;
  localparam logic [31:0] REGISTER_SCHEDULE_SLOTS = 32'h98;
  localparam logic [31:0] REGISTER_SCHEDULED_BYTES_LOW = 32'ha0;
  localparam logic [31:0] REGISTER_SCHEDULED_BYTES_HIGH = 32'ha4;
  localparam logic [31:0] REGISTER_RANK_BINS = 32'h100;
  localparam logic [31:0] REGISTER_SLOT_IDENTITY = 32'h400;
  localparam logic [31:0] REGISTER_SLOT_REQUESTS = 32'h404;
  localparam logic [31:0] REGISTER_SLOT_BUSY_LOW = 32'h408;
  localparam logic [31:0] REGISTER_SLOT_BUSY_HIGH = 32'h40c;
  localparam logic [31:0] STATUS_DONE = 32'h1;
  localparam logic [31:0] STATUS_REFUSED = 32'h2;
  localparam logic [31:0] STATUS_BAD_LENGTH = 32'h3;
  localparam logic [31:0] STATUS_BAD_SLOT = 32'h4;
  localparam logic [31:0] STATUS_BAD_KEY = 32'h5;
  localparam logic [31:0] STATUS_BAD_ADDRESS = 32'h6;
  localparam logic [31:0] STATUS_DMA_ERROR = 32'h7;
  /* verilator lint_on UNUSEDPARAM */

  typedef struct packed {
    logic [31:0] reserved;
    logic [31:0] cipher_offset;
    logic [15:0] second_variant;
    logic [15:0] second_key;
    logic [7:0] tag_bytes;
    logic [7:0] nonce_bytes;
    logic [7:0] variant;
    logic [7:0] opens;
    logic [7:0] cipher;
    logic [7:0] slot;
    logic [15:0] key;
    logic [31:0] associated_bytes;
    logic [31:0] message_bits;
    logic [31:0] frame;
  } descriptor_t;

  typedef struct packed {
    logic [31:0] position;
    logic [31:0] reserved_high;
    logic [63:0] reserved_low;
    logic [31:0] reserved_word;
    logic [31:0] check;
    logic [15:0] slot;
    logic [15:0] status;
    logic [31:0] request;
  } completion_t;
endpackage
