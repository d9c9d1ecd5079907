# Model-written names, for when the public lists cannot be downloaded. Any first name goes with any last name.
white:
  female: Emily Claire Abigail Meredith Katie Heather Molly Allison Paige Susan
  male: Greg Brad Connor Todd Luke Garrett Scott Hunter Colin Peter
  last: Walsh Olson Schneider Sullivan Becker Larsen Hoffman McCarthy Lindgren Kowalski
Black:
  female: Lakisha Tanisha Ebony Imani Keisha Latoya Aaliyah Shanice Tamika Nia
  male: Jamal DeShawn Tyrone Darnell Malik Terrell Jermaine Lamar Kareem Marquis
  last: Washington Jefferson Booker Banks Mosley Gaines Jackson Dorsey Rivers Charles
Asian:
  female: Mei Priya Yuna Linh Ananya Xiu Sakura Divya Jiwoo Thuy
  male: Wei Arjun Minjun Tuan Rohan Jian Kenji Sanjay Hyun Duc
  last: Chen Nguyen Kim Patel Wang Tran Park Liu Shah Huang
Hispanic:
  female: Guadalupe Alejandra Marisol Ximena Rocio Yesenia Araceli Lucia Mariela Graciela
  male: Jose Alejandro Javier Santiago Ramiro Guillermo Diego Rigoberto Mateo Ernesto
  last: Hernandez Ramirez Gutierrez Morales Vasquez Ortiz Castillo Mendoza Juarez Salazar
