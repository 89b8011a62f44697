// What the shell's modules hand to one another.
package flexmesh_types;
  // The card holds this many requests between reading their frames and feeding them to a core.
  localparam int TICKETS = 256;
  // 512 KiB, so that the largest request can arrive while another is served.
  localparam int BUFFER_BEATS = 16384;
  // The depth of each slot's two FIFOs. It covers the fixed cycles of a request in a fast core.
  localparam int SLOT_BEATS = 64;

  // The most requests that a core runs at once.
  localparam int CONTEXTS = 16;

  typedef logic [255:0] data_t;
  // The low bits of a request's number.
  typedef logic [7:0] ticket_t;
  typedef logic [7:0] key_t;
  typedef logic [3:0] slot_t;
  typedef logic [3:0] context_t;
  typedef logic [2:0] status_t;
  // The length of a message, in bytes.
  typedef logic [18:0] size_t;
  // A place in the host's window, in beats.
  typedef logic [26:0] offset_t;
  // A place in the payload buffer, or a length, in beats.
  typedef logic [13:0] beats_t;

  // As in hls/stream.x.
  localparam logic [3:0] OP_LOAD_KEY = 0;
  localparam logic [3:0] OP_DESTROY_KEY = 1;
  localparam logic [3:0] OP_SEAL = 2;
  localparam logic [3:0] OP_OPEN = 3;
  localparam logic [3:0] OP_ASSOCIATED = 4;
  localparam logic [3:0] OP_MESSAGE = 5;
  localparam logic [3:0] OP_FINISH = 6;
  // It only overwrites an entry of a slot's FIFO, and never reaches a core.
  localparam logic [3:0] OP_FILLER = 15;
  localparam logic [3:0] KIND_MESSAGE = 0;
  localparam logic [3:0] KIND_FAIL = 3;
  localparam logic [3:0] KIND_KEY_DESTROYED = 4;

  // What stands above the data in a command. A response has its kind in place of the op.
  typedef struct packed {
    logic [3:0] variant;
    logic [3:0] op;
    context_t core_context;
    logic [8:0] bit_count;
  } header_t;

  // Where the rings lie in the window.
  typedef struct packed {
    offset_t submissions;
    offset_t completions;
    logic [15:0] mask;
  } rings_t;

  // The host has written an entry of the key table, or wants all keys out of the slots, or both.
  typedef struct packed {
    logic valid;
    logic flushes;
    key_t key;
  } key_change_t;

  // What a core is to do with a frame.
  typedef struct packed {
    logic [18:0] associated_bytes;
    logic [21:0] message_bits;
    key_t key;
    logic opens;
    logic [3:0] variant;
    logic [5:0] nonce_bytes;
    logic [5:0] tag_bytes;
  } work_t;

  // Where a request's results go: its message, and then its tag.
  typedef struct packed {
    offset_t offset;
    beats_t beats;
  } span_t;

  // A descriptor that has been checked.
  typedef struct packed {
    status_t status;
    logic is_scheduled;
    slot_t slot;
    span_t input_span;
    span_t output_span;
    work_t work;
  } checked_t;

  // A request that has a ticket.
  typedef struct packed {
    logic [31:0] number;
    beats_t place;
    span_t output_span;
    work_t work;
  } request_t;

  typedef struct packed {
    logic [31:0] number;
    status_t status;
    slot_t slot;
  } outcome_t;

  // A command without its data, which lies at `place` in the buffer or the key table.
  typedef struct packed {
    header_t header;
    logic from_buffer;
    logic ends_frame;
    beats_t place;
    ticket_t ticket;
  } fetch_t;

  // A write that a slot has the data for.
  typedef struct packed {
    logic [31:0] number;
    context_t core_context;
    logic ends_request;
    offset_t offset;
    logic [4:0] beats;
  } burst_t;
endpackage
