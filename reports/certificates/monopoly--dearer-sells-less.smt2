; Written by Lemmata. The SMT steps in the proof of 'monopoly/dearer-sells-less'.
; Each problem is a step's hypotheses, the facts it uses and the denial of its goal: each must be unsat.
; A term that is not a polynomial, such as exp(x) or F.cdf(t), stands here as a constant of its own.
; 'monopoly/dearer-sells-less', step conclusion
(set-logic ALL)
(declare-const x0 Real)
(declare-const x1 Real)
(declare-const x2 Real)
(declare-const x3 Real)
(declare-const x4 Real)
(declare-const x5 Real)
(assert (< x0 x1))
(assert (not (< (* (+ x2 (* (- 1.0) x0)) (+ 1.0 (* (- 1.0) x3))) (* (+ x4 (* (- 1.0) x0)) (+ 1.0 (* (- 1.0) x5))))))
(assert (not (< (* (+ x4 (* (- 1.0) x1)) (+ 1.0 (* (- 1.0) x5))) (* (+ x2 (* (- 1.0) x1)) (+ 1.0 (* (- 1.0) x3))))))
(assert (and (not (< x3 0.0)) (not (< 1.0 x3))))
(assert (and (not (< x5 0.0)) (not (< 1.0 x5))))
(assert (< (+ 1.0 (* (- 1.0) x3)) (+ 1.0 (* (- 1.0) x5))))
(check-sat)
