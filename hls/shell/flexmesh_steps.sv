// The commands of docs/cores.md that a request turns into, one after another.
package flexmesh_steps;
  import flexmesh_types::*;

  // The next command of a request, and what is left of its work.
  typedef struct packed {
    work_t work;
    ticket_t ticket;
    beats_t place;
    logic [3:0] op;
  } step_t;

  function automatic logic [3:0] start_op(logic opens);
    return opens ? OP_OPEN : OP_SEAL;
  endfunction

  function automatic step_t first_step(work_t work, ticket_t ticket, beats_t place, logic has_key);
    return {work, ticket, place, has_key ? start_op(work.opens) : OP_LOAD_KEY};
  endfunction

  function automatic step_t next_step(step_t step);
    step_t next;
    logic [3:0] after_associated;
    after_associated = step.work.message_bits != '0 ? OP_MESSAGE : OP_FINISH;
    next = step;
    if (step.op != OP_LOAD_KEY) next.place = step.place + 1'b1;
    case (step.op)
      OP_LOAD_KEY: next.op = start_op(step.work.opens);
      OP_ASSOCIATED: begin
        next.op = step.work.associated_bytes > 32 ? OP_ASSOCIATED : after_associated;
        next.work.associated_bytes = step.work.associated_bytes - 19'd32;
      end
      OP_MESSAGE: begin
        next.op = step.work.message_bits > 256 ? OP_MESSAGE : OP_FINISH;
        next.work.message_bits = step.work.message_bits - 22'd256;
      end
      default: next.op = step.work.associated_bytes != '0 ? OP_ASSOCIATED : after_associated;
    endcase
    return next;
  endfunction

  // `next_op` is that of the next step.
  function automatic fetch_t fetch_for(step_t step, logic [3:0] next_op, context_t core_context);
    fetch_t fetch;
    fetch.header.variant = step.work.variant;
    fetch.header.op = step.op;
    fetch.header.core_context = core_context;
    fetch.ticket = step.ticket;
    fetch.place = step.op == OP_LOAD_KEY ? 14'(step.work.key) : step.place;
    fetch.from_buffer = step.op != OP_LOAD_KEY && (step.op != OP_FINISH || step.work.opens);
    fetch.ends_frame = (step.work.opens ? step.op : next_op) == OP_FINISH;
    case (step.op)
      OP_ASSOCIATED:
      fetch.header.bit_count =
          step.work.associated_bytes > 32 ? 256 : {step.work.associated_bytes[5:0], 3'b0};
      OP_MESSAGE:
      fetch.header.bit_count = step.work.message_bits > 256 ? 256 : step.work.message_bits[8:0];
      OP_FINISH: fetch.header.bit_count = {step.work.tag_bytes, 3'b0};
      default: fetch.header.bit_count = {step.work.nonce_bytes, 3'b0};
    endcase
    return fetch;
  endfunction

  function automatic fetch_t destroying(context_t core_context);
    fetch_t fetch;
    fetch = '0;
    fetch.header.op = OP_DESTROY_KEY;
    fetch.header.core_context = core_context;
    return fetch;
  endfunction
endpackage
