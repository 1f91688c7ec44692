module invert (
  input  logic        clk_i, rst_ni, req_i, we_i,
  input  logic [11:0] addr_i,
  input  logic [7:0]  wdata_i,
  output logic [7:0]  rdata_o,
  output logic        ack_o, err_o, busy_o, irq_o
);
  wire unused = ^{rst_ni, addr_i};
  assign {ack_o, err_o, busy_o, irq_o} = {req_i, 3'b000};
  always_ff @(posedge clk_i) if (req_i && we_i) rdata_o <= ~wdata_i;
endmodule
