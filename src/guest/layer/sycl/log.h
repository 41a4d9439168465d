/* The log of SYCL's sanitizers. It goes to std::cerr, unless UR_LOG_SANITIZER names std::cout or a
 * file. Their logger has no callback, and has read that variable before any driver is loaded. So
 * the layer leaves the log where it is, and reads along. */
#ifndef GUEST_LAYER_SYCL_LOG_H
#define GUEST_LAYER_SYCL_LOG_H

/* From now on each report becomes a finding. */
void sycl_log_start(void);

/* Reads what is new in a file, and follows a stream that the program has redirected. Before the
 * start it does nothing. */
void sycl_log_follow(void);

#endif
