/* The log of SYCL's sanitizers. It goes to std::cerr, unless UR_LOG_SANITIZER names std::cout or a
 * file. We cannot redirect it: the logger has no callback, and reads that variable before any
 * driver is loaded. So the layer leaves the log where it is, and reads it as it is written. */
#ifndef GUEST_LAYER_SYCL_LOG_H
#define GUEST_LAYER_SYCL_LOG_H

/* From now on each report becomes a finding. */
void sycl_log_start(void);

/* Reads what is new in the log file, and listens again to a stream that the program has redirected.
 * It does nothing before sycl_log_start. */
void sycl_log_follow(void);

#endif
